from dataclasses import replace

import numpy as np
import pytest

from annotator.data.classes import PRESETS, confusable, presets_for
from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.pipeline import propose_tracks
from annotator.vision.simulation.traffic import junction
from annotator.vision.tracking import windows
from annotator.vision.tracking.bodies.riders import passengers
from annotator.vision.tracking.bodies.tracker import BodyTracker
from calibration.camera import Camera
from calibration.cuboid import Cuboids, wrap_angle
from calibration.errors import InputError
from calibration.ground import FLAT
from calibration.lens import OpenCVLens
from calibration.snapping import snap
from calibration.tangents import Tangents
from tests.benchmarks.classes import scores_of
from tests.vision.staging import turned_and_reordered

CAMERAS = [
    Camera.looking_at(f"C{n}", centre=centre, target=(0, 0, 0), size=(1920, 1080), focal=1000, lens=OpenCVLens(()))
    for n, centre in enumerate([(20, 16, 7), (-22, 13, 8), (-3, -24, 6)])
]
INSTANTS = Instants(np.arange(24), np.arange(24) / 4)
VEHICLES = [PRESETS[name] for name in ("car", "van", "bus", "cyclist")]


def drive(name, size, start, end, yaw=None, instants=INSTANTS):
    count, yaw = len(instants), np.arctan2(end[1] - start[1], end[0] - start[0]) if yaw is None else yaw
    cuboids = Cuboids(np.linspace([*start, 0], [*end, 0], count), np.tile(size, (count, 1)) * 1.0, np.full(count, yaw))
    return Tracks(instants.frame, np.ones(count, int), cuboids, np.ones(count), np.array(name, object))


def boxes_of(*tracks, cameras=CAMERAS):
    rows, parts = Tracks.concatenate(tracks), []
    for index, camera in enumerate(cameras):
        corners, seen = rows.cuboids.boxes_in(camera)
        corners = corners.clip(0, [camera.width - 1, camera.height - 1] * 2)
        box = np.c_[corners[:, :2], corners[:, 2:] - corners[:, :2]]
        parts.append(Detections(rows.frame, np.full(len(box), index), box, rows.score, rows.class_name)[seen])
    boxes = Detections.concatenate(parts)
    return boxes[np.argsort(boxes.frame, kind="stable")]


def track(boxes, instants=INSTANTS, cameras=CAMERAS):
    return BodyTracker(VEHICLES).solve(cameras, instants, boxes).tracks


CAR = drive("car", (3.8, 1.7, 1.45), (12, 3), (-12, -3))


def test_a_cuboid_touches_the_sides_of_its_own_box_and_the_gradient_is_the_slope():
    boxes = boxes_of(CAR[:1])
    tangents, body = (
        Tangents.of(CAMERAS, boxes.camera, boxes.box),
        np.array([12, 3, 0, CAR.cuboids.yaw[0], 3.8, 1.7, 1.45]),
    )
    assert np.abs(tangents.misfit(np.tile(body, (3, 1)), FLAT)[0]).max() < 1e-4
    at, gradient = tangents.misfit(np.tile(body, (3, 1)), FLAT, 0.3)
    for column, step in enumerate(1e-5 * np.eye(7)):
        slope = (tangents.misfit(np.tile(body + step, (3, 1)), FLAT, 0.3)[0] - at) / 1e-5
        assert slope == pytest.approx(gradient[..., column], abs=2e-3)


def test_a_car_has_its_own_size_and_faces_the_way_that_it_goes():
    found = track(boxes_of(CAR))
    assert (found.classes, len(np.unique(found.cuboids.size, axis=0))) == ({1: "car"}, 1)
    assert found.cuboids.position == pytest.approx(CAR.cuboids.position, abs=0.1)
    assert found.cuboids.size == pytest.approx(CAR.cuboids.size, rel=0.04)
    assert np.abs(wrap_angle(found.cuboids.yaw - CAR.cuboids.yaw)).max() < 0.03


@pytest.mark.parametrize("yaw", [0.3, 1.2, 2.4])
def test_a_parked_car_takes_its_heading_from_its_boxes(yaw):
    found = track(boxes_of(drive("car", (4.6, 1.8, 1.5), (4, 2), (4, 2), yaw)))
    assert np.abs(np.sin(found.cuboids.yaw - yaw)).max() < 0.05


def test_a_track_has_one_class_by_its_labels_and_its_size():
    boxes = boxes_of(CAR, drive("car", (5.6, 2.0, 2.4), (-12, 6), (12, 12)))
    found = track(replace(boxes, class_name=np.where(np.arange(len(boxes)) % 7, boxes.class_name, "bus")))
    assert (sorted(found.classes.values()), len(found)) == (["car", "van"], 2 * len(INSTANTS))


def test_a_car_that_is_hidden_while_it_waits_keeps_its_id_and_windows_give_it_one_size(monkeypatch):
    instants = Instants(np.arange(160), np.arange(160) / 2)
    boxes = boxes_of(drive("car", (4, 1.8, 1.5), (4, 2), (4, 2), 1.0, instants))
    boxes = boxes[(boxes.frame < 10) | (boxes.frame > 40)]
    boxes.box[boxes.frame > 80] *= [1, 1, 1.03, 1.03]
    monkeypatch.setattr(windows, "BOXES_A_WINDOW", 200)
    assert len(windows.spans_of(CAMERAS, instants, boxes)) == 2
    found = track(boxes, instants)
    assert (len(found), len(found.classes), len(np.unique(found.cuboids.size, axis=0))) == (160, 1, 1)


def test_a_car_that_leaves_is_not_the_one_that_comes_back_by_the_other_lane():
    instants = Instants(np.arange(40), np.arange(40) / 4)
    leaving = drive("car", (4, 1.8, 1.5), (-12, -1.7), (8, -1.7), instants=instants[:12])
    coming = drive("car", (4, 1.8, 1.5), (8, 1.7), (-12, 1.7), instants=instants[28:])
    assert len(track(boxes_of(leaving, coming), instants).classes) == 2


def test_a_box_that_only_one_of_three_cameras_keeps_finding_is_not_proposed():
    ghost = boxes_of(drive("car", (4.3, 1.8, 1.5), (0, 8), (0, 8), 1.0))
    assert (
        len(track(Detections.concatenate([boxes_of(CAR), ghost[(ghost.camera == 0) & (ghost.frame % 2 == 0)]])).classes)
        == 1
    )


@pytest.mark.networks
def test_a_rider_is_not_also_a_pedestrian():
    bicycle, rider = (
        drive(name, size, (8, 0), (-8, 0))
        for name, size in (("bicycle", (1.75, 0.5, 1.05)), ("person", (0.6, 0.5, 1.4)))
    )
    rider.cuboids.position[:, 2] = 0.3
    found = propose_tracks(
        CAMERAS, INSTANTS, boxes_of(bicycle, rider, drive("person", (0.4, 0.4, 1.75), (3, 4), (-3, 4)))
    )
    assert sorted(found.classes.values()) == ["bicycle", "person"]
    assert found.cuboids.size[found.class_name == "bicycle", 2] == pytest.approx(1.7, abs=0.1)


def test_a_passenger_is_not_a_pedestrian_but_somebody_in_front_of_the_bus_is():
    bus, inside = (
        drive("bus", (11, 2.5, 3.1), (0, 0), (0, 0), 0.0),
        drive("person", (0.4, 0.4, 0.8), (3, 0), (3, 0), 0.0),
    )
    inside.cuboids.position[:, 2] = 1.6
    boxes = boxes_of(inside[:1], drive("person", (0.4, 0.4, 1.75), (2, 1.8), (2, 1.8), 0.0)[:1], cameras=CAMERAS[:1])
    assert passengers(CAMERAS, boxes, np.ones(2, bool), bus).tolist() == [0]


def test_a_small_robot_keeps_its_heading_in_a_tight_turn():
    robot, angle = drive("robot", (0.9, 0.6, 0.5), (0, 0), (0, 0), 0.0), np.linspace(0, 1.5 * np.pi, len(INSTANTS))
    robot.cuboids.position[:, :2], robot.cuboids.yaw[:] = np.c_[np.sin(angle), -np.cos(angle)], angle
    found = BodyTracker([PRESETS["robot"]]).solve(CAMERAS, INSTANTS, boxes_of(robot)).tracks
    assert np.abs(wrap_angle(found.cuboids.yaw - angle)).max() < 0.3


def test_a_junction_is_tracked_the_same_however_the_world_is_turned():
    scene = junction(np.random.default_rng(5), seconds=10, rate=3)
    found = track(scene.detections, scene.instants, scene.cameras)
    scores = {kind: score for kind, score in scores_of(scene, found) if kind != "person"}
    assert "car" in scores
    assert all(each["IDF1"] > 90 and each["length_error_percent"] < 10 for each in scores.values()), scores
    cameras, boxes, back = turned_and_reordered(np.random.default_rng(0), scene.cameras, scene.detections)
    assert back(track(boxes, scene.instants, cameras)).cuboids.position == pytest.approx(
        found.cuboids.position, abs=0.05
    )


def test_snap_leaves_a_right_car_alone_and_brings_back_one_that_is_off():
    true, boxes = CAR.cuboids[8:9], boxes_of(CAR[8:9], drive("car", (4, 1.8, 1.5), (4, 4), (4, 4), 0.2)[8:9])
    views = [boxes.box[boxes.camera == camera] for camera in range(3)]
    for start in (
        true,
        Cuboids(true.position + np.array([0.9, -0.5, 0]), np.array([[4.3, 1.8, 1.5]]), true.yaw + 0.25),
    ):
        fitted, agreeing = snap(start, CAMERAS, views, size_spread=0.1)
        assert (agreeing, fitted.position) == (3, pytest.approx(true.position, abs=0.1))
        assert (fitted.size, np.sin(fitted.yaw - true.yaw)) == (
            pytest.approx(true.size, rel=0.1),
            pytest.approx(0, abs=0.08),
        )


def test_a_label_without_a_preset_is_refused_and_classes_that_share_a_label_are_grouped():
    with pytest.raises(InputError, match="no preset is called 'tram'"):
        presets_for({"car", "tram"})
    groups = confusable(presets_for({"car", "truck", "bus", "van"}))
    assert sorted(sorted(each.name for each in group) for group in groups) == [["bus"], ["car", "truck", "van"]]
