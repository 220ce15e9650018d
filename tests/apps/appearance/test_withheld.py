"""What trains from labels takes only people, and no frame whose labels a release withholds."""

import numpy as np
import pytest

from annotator.apps.appearance.selectors import model_in_use
from annotator.apps.runs.planning import RunRequest, plan_run
from annotator.vision.reid import samples
from calibration.errors import InputError
from tests.apps.releases.staging import Curator, halves
from tests.editing import command

MIDDLE = ["--split", "train=0-5", "test=6-9", "val=10-15", "--withhold", "test"]
OPEN_FRAMES = {*range(6), *range(10, 16)}
LEFT_OUT = "Left out 4 frames of walk, whose labels are withheld by the release v1."


@pytest.fixture
def cropped(monkeypatch):
    """The samples of each training."""
    seen = []

    def cut(cameras, wanted, *others):
        seen.append(wanted)
        return samples.cut(cameras, wanted, *others)

    monkeypatch.setattr("annotator.apps.appearance.tasks.cut", cut)
    return seen


@pytest.fixture
def fine_tuned(labelled, scene_folder, monkeypatch):
    """The frames, boxes and tracks of each fine-tuning, which is itself left out."""
    seen = []
    command("import_detections", "walk", scene_folder / "detections.csv")
    monkeypatch.setattr("annotator.vision.tracking.fine_tuning.fine_tune", lambda *given, **_: seen.append(given[1:4]))
    return seen


def fine_tune():
    return command("train_tracker", "--project", "Lab", "--wait")


def models(user, sequence):
    return user.http.get(f"/api/projects/{sequence.project_id}/appearance-models/").json()["models"]


def test_the_tracker_is_not_fine_tuned_on_withheld_frames_until_their_release_is_gone_for_good(
    labelled, fine_tuned, member
):
    fine_tune()
    command("make_release", "v1", "walk", *MIDDLE)
    said = fine_tune()
    assert [set(table.frame.tolist()) for table in fine_tuned[-1]] == [OPEN_FRAMES] * 3
    assert LEFT_OUT in said
    admin = member()
    assert [each["withheld_by"] for each in admin.get("run-options/")["tracker_models"]] == ["", "the release v1"]

    admin.http.post(f"/api/releases/{labelled.releases.get().pk}/deletion/")
    assert "withheld by a release in the Trash" in fine_tune()
    assert set(fine_tuned[-1][0].frame.tolist()) == OPEN_FRAMES
    command("empty_trash", "--days", 0)
    assert "on 16 frames" in fine_tune()


def test_the_guard_gap_on_either_side_of_a_withheld_split_is_not_trained_on(labelled, fine_tuned):
    command("make_release", "v1", "walk", *MIDDLE, "--gap", 0.75)
    # At 4 frames a second, train ends at frame 3, test has 6 and 7, and val starts at 10.
    assert "Left out 6 frames" in fine_tune()
    assert set(fine_tuned[-1][0].frame.tolist()) == {*range(4), *range(10, 16)}


def test_the_pages_training_of_appearance_leaves_withheld_frames_out_and_is_scored_there(
    labelled, cropped, member, finish
):
    command("make_release", "v1", "walk", *MIDDLE)
    job = finish((researcher := member("researcher")).post("appearance-trainings/", {}))
    assert set(cropped[0].frame.tolist()) == OPEN_FRAMES
    assert f"of 3 tracks. {LEFT_OUT}" in job.message
    (model,) = models(researcher, labelled)
    assert [(each["first"], each["last"]) for each in model["lessons"]] == [(0, 5), (10, 15)]
    assert (model["withheld_by"], model["scores"][0]["on_training_frames"]) == ("", False)


@pytest.mark.parametrize("state", [1, 2])
def test_training_on_withheld_frames_alone_is_refused_with_the_reason(labelled, fine_tuned, state):
    labelled.segments.update(state=state)
    command("make_release", "v1", "walk", "--withhold", "all")
    for arguments in (["train_reid", "walk"], ["train_tracker", "--project", "Lab"]):
        with pytest.raises(InputError, match="Left out 16 frames of walk"):
            command(*arguments)


def test_a_model_that_learned_labels_before_they_were_withheld_is_marked_and_nothing_builds_on_it(labelled, fine_tuned):
    command("train_reid", "walk", "--range", "0-7", "--wait")
    clean = model_in_use(labelled)
    command("train_reid", "walk", "--wait")
    spoilt, curator = model_in_use(labelled), Curator(labelled)
    spoilt.name = "spoilt"
    spoilt.save()
    release = curator.freeze(splits=halves(labelled, withheld=True))

    assert curator.read(release)["sequences"][0]["embeddings"] == clean.name
    assert plan_run(labelled, RunRequest()).appearance_model == clean
    assert [each["withheld_by"] for each in models(curator, labelled)] == ["the release v1", ""]
    with pytest.raises(InputError, match="trained on labels withheld by the release v1"):
        command("train_reid", "walk", "--start-from", spoilt.number)
    assert model_in_use(labelled) == spoilt, "it still helps annotators to find people"
    labelled.project.trained_models.filter(pk=spoilt.pk).update(chosen=True)
    assert plan_run(labelled, RunRequest()).appearance_model == spoilt


def test_only_people_are_learned_and_searched(labelled, cropped, fine_tuned, member):
    labelled.identities.filter(number=2).update(label="suitcase")
    labelled.identities.filter(number=3).update(label="pedestrian")
    fine_tune()
    command("train_reid", "walk", "--wait")
    assert [np.unique(ids).tolist() for ids in (fine_tuned[0][2].id, cropped[0].person)] == [[1, 3], [1, 3]]
    tracks = (annotator := member("annotator")).refresh()
    found = annotator.get(f"tracks/{tracks[1]}/lookalikes/")
    assert ([each["identity"] for each in found["matches"]], found["not_compared"]) == ([tracks[3]], 0)
    assert annotator.http.get(f"{annotator.url}tracks/{tracks[2]}/lookalikes/").status_code == 400
