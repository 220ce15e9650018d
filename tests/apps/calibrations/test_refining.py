import json
from dataclasses import replace

import numpy as np
import pytest

from annotator.apps.jobs.runner import run_job
from annotator.apps.sequences.services import add_calibration, add_detections
from annotator.data.tables import Instants
from annotator.formats import detections_csv
from annotator.formats.scene_folder import read_cameras
from annotator.vision.refining.refinement import refine
from annotator.vision.simulation.detector import observe
from annotator.vision.simulation.pedestrians import Habits, walk
from calibration.camera import degrees_between, scene_times
from calibration.errors import InputError
from calibration.readers import cameras_json
from tests.editing import command
from tests.scenes import REGION, corner_cameras

pytestmark = pytest.mark.networks
FPS = 5
CAMERAS = corner_cameras((1280, 960))


def filmed(seed):
    rng, frames = np.random.default_rng(seed), np.arange(90)
    instants = Instants(frames, frames / FPS)
    return observe(rng, CAMERAS, instants, walk(rng, instants, REGION, 5, np.empty((0, 3)), Habits()))


@pytest.fixture(scope="module")
def boxes():
    return filmed(0)


def refined(folder, cameras, boxes, *options):
    given, found, out = folder / "cameras.json", folder / "boxes.csv", folder / "refined.json"
    cameras_json.write(given, cameras)
    detections_csv.write(found, boxes, [camera.name for camera in cameras])
    files = ["--cameras", given, "--detections", found, "--out", out]
    said = command("refine_calibration", *files, "--fps", FPS, *options)
    return read_cameras(out), json.loads(said.splitlines()[-1])


def spread(cameras):
    return np.mean([np.linalg.norm(camera.centre - cameras[0].centre) for camera in cameras])


def test_a_turned_camera_and_a_late_clock_are_repaired_holding_the_first_camera_and_the_scale(tmp_path, boxes):
    given = [*CAMERAS[:2], CAMERAS[2].moved(np.radians(1.5) * CAMERAS[2].R[1], np.zeros(3)), CAMERAS[3]]
    cameras, report = refined(tmp_path, given, replace(boxes, frame=boxes.frame + 2 * (boxes.camera == 1)))
    assert degrees_between(cameras[2], CAMERAS[2]) < 0.4
    assert [camera.time_offset for camera in cameras] == pytest.approx([0, -2 / FPS, 0, 0])
    assert not any(camera.time_drift for camera in cameras)
    assert report["helps"]
    assert report["after_m"] < 0.75 * report["before_m"]
    assert np.allclose(cameras[0].R, CAMERAS[0].R, atol=1e-12)
    assert np.allclose(cameras[0].t, CAMERAS[0].t, atol=1e-12)
    assert spread(cameras) == pytest.approx(spread(given), abs=0.005)


def test_a_late_clock_is_found_and_somebody_who_stands_still_throughout_turns_no_camera_far(tmp_path):
    boxes = filmed(1)
    cameras, _ = refined(tmp_path, CAMERAS, replace(boxes, frame=boxes.frame + 2 * (boxes.camera == 1)))
    assert [camera.time_offset for camera in cameras] == pytest.approx([0, -2 / FPS, 0, 0])
    # Counted at every frame, that person turns two of them by 2 degrees.
    assert max(map(degrees_between, cameras, CAMERAS)) < 1


def test_the_first_camera_is_the_one_that_moves_if_it_alone_is_late(boxes):
    late = replace(boxes, frame=boxes.frame + 2 * (boxes.camera == 0))
    cameras = refine(CAMERAS, late, late.frame / FPS, [1 / FPS] * len(CAMERAS)).cameras
    assert [camera.time_offset for camera in cameras] == pytest.approx([-2 / FPS, 0, 0, 0])


def test_poses_that_add_nothing_to_the_clocks_are_kept_and_so_is_a_clock_that_is_named(tmp_path, boxes):
    late = replace(boxes, frame=boxes.frame + 2 * (boxes.camera == 1))
    cameras, report = refined(tmp_path, CAMERAS, late, "--keep-clock", "C2")
    assert report["helps"]
    assert [camera.time_offset for camera in cameras] == pytest.approx([2 / FPS, 0, 2 / FPS, 2 / FPS])
    assert max(map(degrees_between, cameras, CAMERAS)) < 1e-6


def test_a_clock_that_runs_fast_is_followed(tmp_path, boxes):
    """It gains a picture in every 18."""
    cameras, _ = refined(tmp_path, CAMERAS, replace(boxes, frame=boxes.frame + boxes.frame // 18 * (boxes.camera == 3)))
    frames = np.arange(9, 90, 18)
    assert scene_times(cameras[3], (frames + frames // 18) / FPS) == pytest.approx(frames / FPS, abs=1 / FPS)
    assert [bool(camera.time_drift) for camera in cameras] == [False, False, False, True]


def test_right_cameras_are_left_alone_even_if_the_detector_pads_its_boxes(tmp_path, boxes):
    padded = boxes.box + 0.025 * np.tile(boxes.box[:, 2:], 2) * [-1, -1, 2, 2]
    cameras, report = refined(tmp_path, CAMERAS, replace(boxes, box=padded))
    assert not report["helps"]
    assert max(map(degrees_between, cameras, CAMERAS)) < 1e-6


def test_views_that_share_nobody_are_refused(tmp_path, boxes):
    with pytest.raises(InputError, match="too few people"):
        refined(tmp_path, CAMERAS, boxes[(boxes.camera == 0) & (boxes.frame < 10)])
    assert not (tmp_path / "refined.json").exists()


@pytest.mark.django_db(transaction=True)
def test_the_job_offers_cameras_for_the_calibration_that_it_saw_and_changes_nothing(sequence, member, scene_folder):
    editor, true = member("curator"), corner_cameras()
    assert "no boxes" in editor.post("calibrating/refinement/", {}).json()["detail"]
    command("import_detections", "walk", scene_folder / "detections.csv")
    add_calibration(sequence, [*true[:3], true[3].moved(np.radians([0, 0, 2]), np.zeros(3))])
    job = editor.post("calibrating/refinement/", {}).json()["id"]
    assert editor.post("calibrating/refinement/", {}).json()["id"] == job
    run_job(job)
    assert "once refined" in sequence.jobs.get().message
    offered = editor.get("calibrating/refinement/")["refinement"]["cameras"]
    assert degrees_between(cameras_json.from_records(offered)[3], true[3]) < 1
    assert editor.post("calibrations/", {"cameras": offered}).json()["version"] == 3
    assert editor.get("calibrating/refinement/")["refinement"] is None


def test_the_detectors_boxes_are_used_until_some_are_imported(sequence, member, scene_folder, boxes):
    editor, found = member("curator"), sequence.detection_sets.create(name="detector", imported=False)
    assert editor.get("calibrating/refinement/")["boxes"] is None
    add_detections(found, boxes, np.c_[boxes.camera, boxes.frame])
    assert editor.get("calibrating/refinement/")["boxes"] == "detector"
    command("import_detections", "walk", scene_folder / "detections.csv")
    assert editor.get("calibrating/refinement/")["boxes"] == "detections"
