import shutil
from pathlib import Path

import numpy as np
import pytest
from django.core.management import CommandError

import annotator
from annotator.apps.runs.detection import searching
from annotator.apps.runs.planning import RunRequest, at_rate, evenly_boxed, plan_run
from annotator.apps.sequences.selectors import sequence_named
from annotator.data.tables import Instants
from annotator.formats import tracks_csv
from calibration.errors import InputError
from tests.editing import Editor, command, xs
from tests.plugins.knowing import KnowingDetector
from tests.scenes import write_scene

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.networks]


def test_a_fast_recording_is_thinned_to_the_rate_and_a_slow_uneven_one_is_kept():
    video = Instants(np.arange(3, 62), np.arange(3, 62) / 30)
    assert at_rate(video, 2).frame.tolist() == [3, 15, 30, 45, 60, 61]
    uneven = np.array([10, 15, 25, 35, 40, 50, 60])
    assert at_rate(Instants(uneven, uneven / 25), 4).frame.tolist() == uneven.tolist()


def test_boxes_of_every_other_picture_are_tracked_there_and_an_empty_stretch_is_kept(sequence, tmp_path):
    rows = "".join(f"{frame},C1,1,1,9,9\n" for frame in (0, 2, 4, 6, 14))
    (tmp_path / "d.csv").write_text("frame,camera,left,top,width,height\n" + rows)
    command("import_detections", "walk", tmp_path / "d.csv")
    assert plan_run(sequence, RunRequest()).instants.frame.tolist() == [0, 2, 4, 6, 8, 10, 12, 14]
    assert plan_run(sequence, RunRequest(rate=4)).instants.frame.tolist() == [0, 2, 4, 6, 8, 9, 10, 11, 12, 14]
    assert plan_run(sequence, RunRequest(first=13)).instants.frame.tolist() == [13, 14, 15]


@pytest.mark.parametrize(
    ("fps", "boxed_every", "step"), [(7, 1, 1), (15, 1, 1), (25, 1, 2), (25, 5, 5), (29.97, 1, 2), (60, 2, 4)]
)
def test_imported_boxes_are_used_in_even_steps_of_up_to_15_a_second(fps, boxed_every, step):
    video = Instants(np.arange(201), (np.arange(201) / fps).round(3))
    instants, rate = evenly_boxed(video, video.frame[::boxed_every])
    assert instants.frame.tolist() == list(range(0, 201, step))
    assert rate == pytest.approx(fps / step, rel=0.02)


def test_a_long_stretch_without_boxes_does_not_thin_the_boxed_frames():
    video = Instants(np.arange(601), np.arange(601) / 30)
    assert evenly_boxed(video, video.frame[:60:3])[0].frame.tolist() == list(range(0, 601, 3))


@pytest.mark.parametrize(("fps", "for_walkers", "for_runners"), [(6, 6, 6), (15, 4, 15), (25, 4, 8)])
def test_the_detector_looks_more_often_once_the_tracks_show_that_people_run(tmp_path, fps, for_walkers, for_runners):
    write_scene(tmp_path, frames=31)
    command("import_sequence", tmp_path, "--name", "pitch", "--fps", fps)
    editor = Editor(sequence := sequence_named("pitch"), "researcher")
    assert plan_run(sequence, RunRequest()).rate == for_walkers
    for speed, rate in ((1.5, for_walkers), (6, for_runners)):
        editor.draw({0: 0, 30: speed * 30 / fps}, y=speed)
        assert plan_run(sequence, RunRequest()).rate == editor.get("run-options/")["default_rate"] == rate
    assert plan_run(sequence, RunRequest(rate=2)).rate == 2


def test_the_estimate_counts_the_pictures_and_a_bad_range_is_refused_before_queueing(sequence, member):
    researcher = member("researcher")
    whole, part = (researcher.post("run-estimates/", body).json() for body in ({}, {"first": 4, "last": 7}))
    assert [(each["instants"], each["pictures_to_detect"]) for each in (whole, part)] == [(16, 64), (4, 16)]
    assert whole["seconds"] > part["seconds"] > 0
    assert "runs from 0 to 15" in researcher.post("runs/", {"first": 20}).json()["detail"]
    assert not sequence.jobs.exists()


@pytest.mark.parametrize("videos", [False, True])
def test_imported_boxes_become_exported_tracks(tmp_path, videos):
    truth = write_scene(tmp_path / "scene", videos=videos)
    command("import_sequence", tmp_path / "scene", "--name", "walk")
    command("import_detections", "walk", tmp_path / "scene/detections.csv")
    assert "Proposed 3 people in frames 0-15" in command("propose", "walk", "--wait", "--no-appearance")
    command("export", "walk", "--format", "csv", "--include-proposed", "--out", tmp_path / "out")
    found = tracks_csv.read(tmp_path / "out/all/tracks.csv").tracks
    for _, person in truth.by_id():
        errors = [np.abs(track.cuboids.position - person.cuboids.position).max() for _, track in found.by_id()]
        assert min(errors) < 0.3


@pytest.fixture
def detector(scene_folder, monkeypatch):
    knowing = KnowingDetector(scene_folder)
    monkeypatch.setattr(searching, "loaded_detector", lambda name: knowing)
    return knowing


def test_a_known_number_of_people_limits_the_proposals_and_nobody_is_refused(sequence, detector):
    command("propose", "walk", "--wait", "--no-appearance", "--people", 1)
    assert sequence.identities.exclude(number=None).count() == 1
    command("propose", "walk", "--wait", "--no-appearance")
    assert sequence.identities.exclude(number=None).count() > 1
    with pytest.raises(CommandError, match="from 1 to 1000"):
        command("propose", "walk", "--people", 0)


def test_a_stopped_run_keeps_its_boxes_and_the_next_searches_only_the_rest(sequence, detector):
    def fail_once():
        if len(detector.searched) == 21:
            detector.before = lambda: None
            raise InputError("the disk went away")

    detector.before = fail_once
    with pytest.raises(InputError, match="the disk went away"):
        command("propose", "walk", "--wait", "--no-appearance")
    assert "43 pictures to search" in command("propose", "walk", "--wait", "--no-appearance")
    run = sequence.runs.get()
    assert len(detector.searched) == len(set(detector.searched)) == 64
    assert len(run.detection_set.store.read()) == len(detector.known)
    assert len(run.output.read()["frame"]) == 48


def test_a_picture_that_is_replaced_during_a_run_is_searched_again(sequence, detector, scene_folder, tmp_path):
    shutil.copy(scene_folder / "frames/C1/15.jpg", tmp_path / "1.jpg")

    def replace_once():
        detector.before = lambda: None
        command("replace_recording", "walk", "C1", tmp_path / "1.jpg")

    detector.before = replace_once
    command("propose", "walk", "--wait", "--no-appearance")
    found, known = sequence.runs.get().detection_set.store.read(), detector.known
    assert len(found) == len(known)
    shown = known[(known.camera == 0) & (known.frame == 15)]
    assert found[(found.camera == 0) & (found.frame == 1)].box == pytest.approx(shown.box)


def test_a_long_search_shows_each_finished_stretch_and_the_whole_run_then_replaces_them(
    sequence, detector, monkeypatch
):
    proposed_frames = []
    detector.before = lambda: proposed_frames.append({frame for track in xs(sequence).values() for frame in track})
    monkeypatch.setattr("annotator.apps.runs.tasks.STRETCH_COSTS_S", 0.1)
    monkeypatch.setattr("annotator.apps.runs.tasks.SHORTEST_STRETCH_S", 1.5)
    command("propose", "walk", "--wait", "--no-appearance")
    assert (proposed_frames[31], proposed_frames[32]) == (set(), set(range(8)))
    assert [len(track) for track in xs(sequence).values()] == [16] * 3
    assert {path.name for path in sequence.runs.get().folder.parent.iterdir()} == {str(sequence.runs.get().key)}


def test_a_detector_that_cannot_be_loaded_fails_the_job_readably(sequence, settings, tmp_path):
    settings.DETECTOR = str(tmp_path)
    with pytest.raises(InputError, match="cannot load the detector"):
        command("propose", "walk", "--wait")
    assert sequence.jobs.get().state == "failed"


@pytest.mark.thorough
def test_the_real_detector_and_appearance_find_the_people_in_a_few_real_frames(shared, tmp_path, monkeypatch):
    monkeypatch.setattr("annotator.vision.reid.model.REID_STEPS", 10)
    case = shared / "cases/terrace"
    command("import_sequence", case, "--name", "terrace")
    command("propose", "terrace", "--range", "490-535", "--wait")
    command("export", "terrace", "--format", "csv", "--include-proposed", "--out", tmp_path)
    found, truth = (tracks_csv.read(path).tracks for path in (tmp_path / "all/tracks.csv", case / "truth.csv"))
    found, truth = (each[each.frame == 500].cuboids.position for each in (found, truth))
    assert len(found) == len(truth) > 0
    assert np.linalg.norm(found[:, None] - truth, axis=2).min(axis=0).max() < 1


def test_fine_tuning_needs_done_frames_and_gives_weights_that_only_its_project_can_choose(
    sequence, member, scene_folder
):
    command("import_detections", "walk", scene_folder / "detections.csv")
    assert "marked done" in member().post("fine-tunings/", {}).json()["detail"]
    command("import_labels", "walk", scene_folder / "truth.csv")
    assert "on 16 frames of walk" in command("train_tracker", "--project", "Lab", "--steps", 3, "--wait")
    (model,) = member().get("run-options/")["tracker_models"]
    command("propose", "walk", "--wait", "--no-appearance", "--tracker-model", model["id"])
    run = sequence.runs.get()
    shipped = Path(annotator.__file__).parent / "vision/weights/tracker.safetensors"
    assert run.tracker_model.weights.read_bytes() != shipped.read_bytes()
    assert len(run.output.read()["frame"]) == 48
    command("import_sequence", scene_folder, "--name", "elsewhere")
    with pytest.raises(InputError, match="no tracker model"):
        command("propose", "elsewhere", "--tracker-model", model["id"])
