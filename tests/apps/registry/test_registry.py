import pytest

from annotator.apps.backups.backups import back_up
from annotator.apps.registry.models import ModelKind, TrainedModel
from annotator.apps.sequences.services import create_sequence
from annotator.formats.assembly import read_scene
from annotator.vision.progress import silent
from calibration.errors import InputError
from tests.apps.appearance.access import stand_in_weights
from tests.apps.appearance.test_models import upload
from tests.apps.registry.stand_ins import stand_in_detector, stand_in_tracker
from tests.editing import command


def uploaded(user, sequence):
    return upload(user, sequence, stand_in_weights()).json()["models"][0]["id"]


def test_each_kind_counts_its_own_numbers_and_never_gives_one_twice(sequence, member):
    admin = member()
    assert [uploaded(admin, sequence), stand_in_tracker(sequence).number, uploaded(admin, sequence)] == [1, 1, 2]
    assert admin.http.delete("/api/appearance-models/2/").status_code == 200
    assert [uploaded(admin, sequence), stand_in_tracker(sequence).number] == [3, 2]


def test_a_number_reaches_no_model_of_another_kind(sequence, member):
    admin, tracker = member(), stand_in_tracker(sequence)
    assert admin.http.delete(f"/api/appearance-models/{tracker.number}/").status_code == 404
    assert admin.http.delete(f"/api/site-detectors/{tracker.number}/").status_code == 404
    assert admin.get("run-options/")["appearance_model"] is None
    uploaded(admin, sequence)
    with pytest.raises(InputError, match="no tracker model 2"):
        command("propose", "walk", "--tracker-model", uploaded(admin, sequence))


@pytest.mark.django_db(transaction=True)
def test_every_kinds_files_are_backed_up_and_go_with_their_sequence_or_project(
    sequence, member, scene_folder, tmp_path, settings
):
    admin, other = member(), create_sequence(sequence.project, "other", read_scene(scene_folder))
    uploaded(admin, sequence)
    stand_in_tracker(sequence).weights.touch()
    stand_in_detector(sequence)
    models = list(TrainedModel.objects.all())
    assert {model.kind for model in models} == set(ModelKind)
    for model in models:
        for name in (f"{sequence.key}-1/part", f"{other.key}-1/part", f"{other.key}-1.safetensors"):
            (model.folder / name).parent.mkdir(exist_ok=True)
            (model.folder / name).touch()
    files = {
        path.relative_to(settings.HOME).as_posix()
        for model in models
        for path in model.folder.rglob("*")
        if path.is_file()
    }
    assert files <= set(back_up(tmp_path / "backup", None, silent).files)

    admin.http.post(f"/api/sequences/{other.pk}/deletion/")
    command("empty_trash", "--days", 0)
    for model in models:
        assert {path.stem for path in model.folder.iterdir()} == {model.weights.stem, f"{sequence.key}-1"}
    admin.http.post(f"/api/projects/{sequence.project_id}/deletion/")
    command("empty_trash", "--days", 0)
    assert not any(model.folder.exists() for model in models)
