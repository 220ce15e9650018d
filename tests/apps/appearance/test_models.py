import io
import uuid

import numpy as np
import pytest
import torch
from safetensors.numpy import save

from annotator.apps.appearance import cache
from annotator.apps.appearance.selectors import model_in_use
from annotator.apps.jobs.models import Job
from annotator.apps.jobs.runner import Attempt
from annotator.apps.runs.planning import RunRequest, plan_run
from annotator.apps.runs.tracking import track
from annotator.vision.progress import silent
from annotator.vision.reid.model import ReidModel
from calibration.errors import InputError
from tests.apps.appearance.access import stand_in_weights
from tests.editing import command

# A job's heartbeat writes from another thread.
pytestmark = pytest.mark.django_db(transaction=True)


def listing(user, sequence):
    return user.http.get(f"/api/projects/{sequence.project_id}/appearance-models/").json()


def upload(user, sequence, content, part_bytes=2**20):
    project, key = f"/api/projects/{sequence.project_id}/", uuid.uuid4()
    for offset in range(0, len(content), part_bytes):
        part, address = content[offset : offset + part_bytes], f"{project}appearance-uploads/{key}/?offset={offset}"
        assert user.http.put(address, part, content_type="application/octet-stream").status_code == 204
    return user.http.post(project + "appearance-models/", {"upload": key, "name": "<b>mine</b>"}, format="json")


def choose(user, sequence, model):
    return user.http.put(f"/api/projects/{sequence.project_id}/appearance-choice/", {"model": model}, format="json")


def test_a_model_says_what_it_learned_from_and_which_score_is_on_those_frames(labelled, member):
    assert "frames that it has not seen" in command("train_reid", "walk", "--range", "0-11", "--steps", 8, "--wait")
    (model,) = listing(member("annotator"), labelled)["models"]
    (lesson,) = model["lessons"]
    assert lesson == {
        "sequence": "walk",
        "first": 0,
        "last": 11,
        "source": "verified",
        "tracks": 3,
        "crops": lesson["crops"],
    }
    assert 100 < lesson["crops"] <= 12 * 3 * 4
    assert [point["step"] for point in model["curve"]] == list(range(1, 9))
    # Three people in each of frames 12 to 15, and in each of 9 to 11, which alone have frames over 2 s before them.
    assert [(score["on_training_frames"], score["ranking"]["queries"]) for score in model["scores"]] == [
        (False, 12),
        (True, 9),
    ]


def test_a_run_keeps_its_model_and_the_next_starts_from_it(sequence, scene_folder, member, monkeypatch):
    command("import_detections", "walk", scene_folder / "detections.csv")
    with pytest.raises(InputError, match="no trained appearance model"):
        command("propose", "walk", "--no-adapt")
    command("propose", "walk", "--range", "0-7", "--wait")
    first, boxes = model_in_use(sequence), sequence.detection_sets.get()

    def about(**options):
        plan = plan_run(sequence, RunRequest(first=8, **options))
        attempt = Attempt(Job(sequence=sequence))
        return track(attempt, plan, boxes, attempt.job.scratch, silent, provisional=False).about["Appearance"]

    assert f"trained by this run from model {first.number} " in about()
    newest = listing(member(), sequence)["models"][0]
    assert [(each["first"], each["last"], each["source"]) for each in newest["lessons"]] == [
        (0, 7, "tracker"),
        (8, 15, "tracker"),
    ]
    monkeypatch.setattr(ReidModel, "embed", lambda *_: pytest.fail("every box is in the cache"))
    assert about(adapt=False) == f"model {newest['id']} (Adapted to walk), as it was"


def test_it_learns_from_the_trackers_tracks_where_there_are_no_labels(sequence, scene_folder, member, finish):
    researcher = member("researcher")
    assert "Propose first" in researcher.post("appearance-trainings/", {}).json()["detail"]
    command("import_detections", "walk", scene_folder / "detections.csv")
    command("propose", "walk", "--wait", "--no-appearance")
    assert "Verify some" in researcher.post("appearance-trainings/", {"source": "verified"}).json()["detail"]
    # Two verified people, but too little of them to learn from.
    for x in (-3, 3):
        researcher.draw({0: x}, y=3.0)
    job = finish(researcher.post("appearance-trainings/", {}))
    assert "on frames that it was trained on of walk, against the tracker's own tracks" in job.message


def test_a_project_is_learned_as_a_whole(labelled, scene_folder):
    command("import_sequence", scene_folder, "--name", "again", "--project", "Lab")
    command("import_labels", "again", scene_folder / "truth.csv")
    assert "of 6 tracks" in command("train_reid", "walk", "--whole-project", "--wait")
    assert [each["sequence"] for each in model_in_use(labelled).learned_from] == ["walk", "again"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--range", "3-3"], "too few people or crops.*Take more frames"),
        (["--backbone", "FOLDER"], "cannot load the backbone"),
        (["--start-from", 999], "no appearance model 999"),
        (["--steps", 0], "--steps must be"),
        ([], "diverged"),
        (["--seed", 1], "the disk is full"),
    ],
)
def test_a_failed_training_says_why_and_leaves_the_model_in_use(
    labelled, member, tmp_path, monkeypatch, options, message
):
    choose(member(), labelled, upload(member(), labelled, stand_in_weights()).json()["models"][0]["id"])
    model = model_in_use(labelled)
    before = set(model.folder.parent.iterdir())

    def full(*_):
        raise OSError("the disk is full")

    monkeypatch.setattr(cache.Store, "add", full)
    if not options:
        monkeypatch.setattr("annotator.vision.reid.training._IDENTITY_SCALE", np.nan)
    with pytest.raises(InputError, match=message):
        command("train_reid", "walk", "--wait", *(tmp_path if each == "FOLDER" else each for each in options))
    assert list(labelled.project.trained_models.all()) == [model] == [model_in_use(labelled)]
    assert model.weights.read_bytes() == stand_in_weights()
    assert set(model.folder.parent.iterdir()) == before


def test_a_downloaded_model_can_be_uploaded_chosen_scored_and_deleted(labelled, member, finish):
    command("train_reid", "walk", "--wait")
    admin, trained = member(), model_in_use(labelled)
    content = b"".join(admin.http.get(f"/api/appearance-models/{trained.number}/weights/").streaming_content)
    copy, original = upload(admin, labelled, content, part_bytes=100_000).json()["models"]
    assert (copy["name"], copy["lessons"], copy["curve"]) == ("<b>mine</b>", original["lessons"], original["curve"])
    assert model_in_use(labelled) == trained
    assert choose(admin, labelled, copy["id"]).json()["in_use"] == [{"sequence": labelled.pk, "model": copy["id"]}]
    finish(admin.post("appearance-scores/", {"model": copy["id"]}))
    assert listing(admin, labelled)["models"][0]["scores"] == original["scores"] != []
    folder = model_in_use(labelled).folder
    admin.http.delete(f"/api/appearance-models/{copy['id']}/")
    assert model_in_use(labelled) == trained
    assert not folder.exists()


def pickled():
    torch.save({"weight": torch.zeros(2)}, file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickled(), "never opened"),
        (stand_in_weights()[:-2], "not a whole safetensors file"),
        (save({"conv1.weight": np.zeros(2)}), "not an appearance model"),
        (stand_in_weights(np.nan), "not all finite"),
        (b"", "empty"),
    ],
    ids=["a pickle", "cut short", "another network", "NaN", "empty"],
)
def test_a_file_of_the_wrong_kind_is_refused_with_advice(sequence, member, content, message):
    response = upload(member(), sequence, content)
    assert (response.status_code, message in response.json()["detail"]) == (400, True)
    assert not sequence.project.trained_models.exists()


def test_another_projects_model_cannot_be_chosen(sequence, scene_folder, member):
    command("import_sequence", scene_folder, "--name", "elsewhere")
    other = type(sequence).objects.get(name="elsewhere")
    other.project.memberships.create(user=(admin := member()).user, role="admin")
    theirs = upload(admin, other, stand_in_weights()).json()["models"][0]["id"]
    assert choose(admin, sequence, theirs).status_code == 400


def test_a_page_that_is_out_of_date_neither_changes_the_choice_nor_deletes_the_chosen_model(sequence, member):
    ours, theirs = member(), member()
    first, second = (upload(ours, sequence, stand_in_weights()).json()["models"][0]["id"] for _ in range(2))
    address, base = f"/api/projects/{sequence.project_id}/appearance-choice/", listing(ours, sequence).get("version", 0)
    choose(theirs, sequence, second)
    assert ours.http.put(address, {"model": first, "base": base}, format="json").status_code == 409
    assert ours.http.delete(f"/api/appearance-models/{second}/?base={base}").status_code == 409
    assert model_in_use(sequence).number == second
    ours.http.put(address, {"model": first, "base": listing(ours, sequence)["version"]}, format="json")
    assert model_in_use(sequence).number == first
