"""The detection stage through its commands, with detectors that know people by their colour."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from annotator.apps.accounts.labelling import add_classes
from annotator.apps.jobs.models import Job
from annotator.apps.jobs.runner import run_job
from annotator.apps.registry.models import ModelKind, TrainedModel
from annotator.apps.runs.detection import learning, planning, searching
from annotator.apps.sequences.models import Sequence
from annotator.data.classes import PERSON_SIZE, PRESETS, ObjectClass
from annotator.formats import scene_folder as scene_folders
from annotator.vision import costs
from annotator.vision.detection.site import training
from calibration.camera import Camera
from calibration.errors import InputError
from calibration.readers import cameras_json
from calibration.region import Region
from tests.apps.registry.stand_ins import stand_in_detector
from tests.editing import command, xs
from tests.plugins.colours import ColourDetector
from tests.scenes import COLOURS, FPS, LENS, corner_cameras, walkers, write_scene

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.networks]
FRAMES = 30
CONE, POST = (ObjectClass(name, PERSON_SIZE, 0.1, "freely") for name in ("cone", "post"))


@pytest.fixture(scope="module")
def long_scene(tmp_path_factory):
    """Four people walk to and fro."""
    folder, there = tmp_path_factory.mktemp("long"), walkers(FRAMES // 2, people=4)
    back = replace(there, frame=FRAMES - 1 - there.frame)
    write_scene(folder, FRAMES, truth=type(there).concatenate([there, back]).in_frame_order())
    return folder


@pytest.fixture(autouse=True)
def general(monkeypatch):
    detector = ColourDetector()
    monkeypatch.setattr(searching, "loaded_detector", lambda name: detector)
    return detector


@pytest.fixture
def site(monkeypatch):
    """A site detector that needs no training, and that pays for the shortest run."""
    detector = ColourDetector()
    monkeypatch.setattr(training, "pretrained_network", lambda backbone, labels: None)
    monkeypatch.setattr(training, "train", lambda *_: None)
    monkeypatch.setattr(learning, "save", lambda network, pictures, weights: weights.touch())
    monkeypatch.setattr(learning, "SiteDetector", lambda weights: detector)
    monkeypatch.setattr(searching, "_loaded_site_detector", lambda weights: detector)
    monkeypatch.setattr(costs, "SITE_STEPS", 2)
    monkeypatch.setattr(planning, "_LEAST_SPEED_UP", 0)
    return detector


def imported(folder, name="walk"):
    command("import_sequence", folder, "--name", name, "--project", "Lab")
    return Sequence.objects.get(name=name)


def proposed(sequence, *options):
    command("propose", sequence.name, "--wait", "--no-appearance", *options)
    return sequence.runs.latest("pk").about["Detectors"]


def lengths(sequence):
    return [len(track) for track in xs(sequence).values()]


def test_detect_stores_boxes_that_a_run_then_uses(sequence, general):
    assert "The general detector searched 32 pictures" in command("detect", "walk", "--range", "4-11", "--wait")
    assert not sequence.runs.exists()
    assert "32 pictures to search" in command("detect", "walk", "--wait")
    general.pixels = 0
    proposed(sequence)
    assert (lengths(sequence), general.pixels) == ([16] * 3, 0)


def labels_in(sequence):
    return set(sequence.detection_sets.get().store.read().class_name)


def test_pictures_are_searched_again_for_a_new_class_but_not_for_one_that_the_detector_cannot_find(sequence, general):
    general.label_of = {COLOURS[0]: "cone", COLOURS[1]: "dog"}
    command("detect", "walk", "--range", "0-3", "--wait")
    assert labels_in(sequence) == {"person"}
    add_classes(sequence.project, [CONE])
    assert ", 16 pictures to search" in command("detect", "walk", "--range", "0-3", "--wait")
    assert labels_in(sequence) == {"person", "cone"}
    add_classes(sequence.project, [PRESETS["robot"]])
    said = command("propose", "walk", "--range", "0-3", "--wait", "--no-appearance")
    assert ", 0 pictures to search" in said
    assert "The detector has no label for robot, so it found none." in said


def test_the_general_detector_searches_for_a_class_that_a_site_detector_lacks_until_one_is_trained(
    sequence, general, site, monkeypatch
):
    general.label_of, site.colours = {COLOURS[0]: "cone"}, COLOURS[1:]
    stand_in_detector(sequence)
    add_classes(sequence.project, [CONE])
    assert "trained first" in command("detect", "walk", "--estimate")
    monkeypatch.setattr(planning, "_LEAST_SPEED_UP", 1000)
    said = command("detect", "walk", "--range", "0-3", "--wait")
    assert "Site detector 1 searched 16 pictures" in said
    assert "It has not learned cone, for which the general detector searches." in said
    assert labels_in(sequence) == {"person", "cone"}


@pytest.mark.thorough
def test_a_site_detector_is_not_used_for_a_label_that_fails_its_check(long_scene, general, site):
    general.label_of = {COLOURS[0]: "cone", COLOURS[1]: "post"}
    site.label_of, site.colours = general.label_of, [COLOURS[0], *COLOURS[2:]]
    sequence = imported(long_scene)
    add_classes(sequence.project, [CONE, POST])
    assert "It has not learned post, for which" in command("train_detector", "walk", "--wait")
    assert TrainedModel.objects.get().description["labels"] == ["cone"]
    assert "trained first" not in command("detect", "walk", "--estimate")


def test_a_short_run_says_why_it_trained_no_site_detector(sequence):
    assert proposed(sequence) == (
        "The general detector searched 64 pictures. The search was too short to repay training a site detector."
    )


def test_pictures_are_searched_again_for_a_larger_region_or_whole_but_not_for_a_smaller_region(sequence):
    def to_search(region, *options):
        Sequence.objects.update(region_bounds=region.to_json())
        return command("detect", "walk", "--wait", *options).split(", ")[1].split()[0]

    small, large = Region(-0.5, -0.5, 0.5, 0.5), Region(-6, -6, 6, 6)
    assert [to_search(each) for each in (small, small, large, small)] == ["64", "0", "64", "0"]
    assert [to_search(large, "--whole-pictures") for _ in range(2)] == ["64", "0"]
    boxes = sequence.detection_sets.get().store.read()
    assert np.bincount(boxes.frame * 4 + boxes.camera).max() <= 4


def test_a_camera_that_sees_none_of_the_region_is_not_searched_and_the_run_says_so(scene_folder, tmp_path):
    folder = shutil.copytree(scene_folder, tmp_path / "scene")
    away = Camera.looking_at("C4", centre=(-8, 8, 4), target=(-16, 16, 0), size=(320, 240), focal=320, lens=LENS)
    cameras_json.write(folder / "cameras.json", [*corner_cameras()[:3], away])
    sequence = imported(folder)
    about = proposed(sequence)
    assert "searched 48 pictures" in about
    assert "C4 sees none of the region" in about
    assert lengths(sequence) == [16] * 3


def test_a_region_that_no_camera_sees_finds_nobody_and_refuses_a_training(long_scene, tmp_path):
    folder = shutil.copytree(long_scene, tmp_path / "scene")
    scene_folders.write_case(folder, FPS, Region(900, 900, 901, 901))
    imported(folder)
    assert "check the calibration and the region" in command("propose", "walk", "--wait")
    with pytest.raises(InputError, match="no camera with pictures sees the region"):
        command("train_detector", "walk", "--wait")


def test_a_scene_with_nobody_in_it_trains_nothing_and_says_so(long_scene, general, site):
    sequence, general.colours = imported(long_scene), []
    assert "Found nobody" in command("propose", "walk", "--wait")
    assert (
        "No site detector could be trained: the frames that were tried show only 0"
        in sequence.runs.get().about["Detectors"]
    )
    assert not TrainedModel.objects.exists()


def test_a_long_run_trains_a_site_detector_and_a_later_sequence_with_the_same_cameras_starts_with_it(
    long_scene, site, general, tmp_path
):
    assert "so runs with these cameras use it" in proposed(imported(long_scene))
    model, later, general.pixels = TrainedModel.objects.get(kind=ModelKind.DETECTOR), imported(long_scene, "later"), 0
    assert proposed(later).startswith(f"Site detector {model.number} searched {4 * FRAMES} pictures.")
    assert lengths(later) == [FRAMES] * 4
    assert 0 < general.pixels < site.pixels / 10
    assert proposed(later, "--no-site-detector").startswith(f"The general detector searched {4 * FRAMES} pictures.")

    moved = shutil.copytree(long_scene, tmp_path / "moved")
    cameras = corner_cameras()
    other = Camera.looking_at("C1", centre=(-3, -9, 4), target=(0, 0, 0.6), size=(320, 240), focal=320, lens=LENS)
    cameras_json.write(moved / "cameras.json", [other, *cameras[1:]])
    imported(moved, "moved")
    assert "A site detector is trained first" in command("propose", "moved", "--estimate")


def test_the_general_detector_takes_over_where_the_spot_checks_disagree(long_scene, site):
    imported(long_scene)
    command("train_detector", "walk", "--wait")
    later, site.colours = imported(long_scene, "later"), COLOURS[:1]
    assert f"The general detector took over C1 in frames 0-{FRAMES - 1}, as the two disagreed" in proposed(later)
    assert lengths(later) == [FRAMES] * 4


def test_a_site_detector_that_fails_its_check_is_not_used_or_trained_again(long_scene, site):
    sequence, site.colours = imported(long_scene), []
    assert "too few, so runs do not use it" in proposed(sequence)
    assert lengths(sequence) == [FRAMES] * 4
    assert "trained first" not in command("propose", "walk", "--estimate", "--rate", "9")


def test_a_training_that_fails_loses_no_boxes_and_the_run_goes_on(long_scene, site, monkeypatch, settings):
    def fail(*_):
        raise RuntimeError("out of memory")

    monkeypatch.setattr(training, "train", fail)
    sequence = imported(long_scene)
    with pytest.raises(InputError, match="out of memory"):
        command("train_detector", "walk", "--wait")
    assert f" {4 * FRAMES} pictures" not in command("detect", "walk", "--estimate")
    assert "No site detector could be trained: out of memory" in proposed(sequence)
    assert lengths(sequence) == [FRAMES] * 4
    assert not TrainedModel.objects.exists()


def test_a_run_whose_worker_was_killed_twice_goes_on_without_training(long_scene, site, member):
    sequence = imported(long_scene, "long")
    job = Job.objects.create(
        kind="propose", sequence=sequence, author=member().user, arguments={"appearance": False}, attempts=2
    )
    run_job(job.pk)
    assert "its worker stopped twice" in sequence.runs.get().about["Detectors"]
    assert lengths(sequence) == [FRAMES] * 4


def test_verified_frames_are_learned_and_recorded(long_scene, site):
    imported(long_scene)
    command("import_labels", "walk", long_scene / "truth.csv")
    command("train_detector", "walk", "--wait")
    model = TrainedModel.objects.get()
    assert model.description["verified_instants"] == model.description["instants"] > 0
    assert [each["from_labels"] for each in model.learned_from] == [False, True]


@pytest.mark.thorough
def test_a_real_site_detector_learns_each_label(long_scene, general, monkeypatch):
    monkeypatch.setattr(costs, "SITE_STEPS", 80)
    general.label_of = {COLOURS[0]: "cone", COLOURS[1]: "post"}
    add_classes(imported(long_scene).project, [CONE, POST])
    command("train_detector", "walk", "--wait")
    assert TrainedModel.objects.get().description["labels"] == ["cone", "post"]
    later = imported(long_scene, "later")
    assert f"Site detector 1 searched {4 * FRAMES} pictures" in command("detect", "later", "--wait")
    labels = later.detection_sets.get().store.read().class_name
    assert [(labels == each).sum() / (4 * FRAMES) for each in ("cone", "post")] == pytest.approx([1, 1], abs=0.2)


@pytest.mark.thorough
def test_a_real_site_detector_learns_the_invented_scene(long_scene, monkeypatch):
    monkeypatch.setattr(costs, "SITE_STEPS", 60)
    imported(long_scene)
    assert "so runs with these cameras use it" in command("train_detector", "walk", "--wait")
    later = imported(long_scene, "later")
    assert f"searched {4 * FRAMES} pictures. Site detector" in proposed(later)
    assert lengths(later) == [FRAMES] * 4


def test_no_name_that_a_user_gives_is_loaded_as_a_plugin(sequence, scene_folder, member, general, monkeypatch):
    loaded, name, admin = set(), "my_lab:Theirs", member()
    monkeypatch.setattr(searching, "loaded_detector", lambda name: loaded.add(name) or general)
    command("import_detections", sequence.name, scene_folder / "detections.csv", "--name", name)
    refusal = admin.post("appearance-trainings/", {"backbone": name})
    assert (refusal.status_code, name in refusal.json()["detail"]) == (400, True)
    for boxes in (["--detections", name], ["--detect"]):
        command("propose", sequence.name, "--wait", "--no-appearance", *boxes)
    assert loaded == {planning.settings.DETECTOR}
