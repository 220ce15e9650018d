"""Boxes as equations, the fit to several views, the noise model and the smoother."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from annotator.data.tables import Detections
from annotator.vision.tracking.measurement.boxes import BEARING, measure
from annotator.vision.tracking.measurement.noise import NoiseModel
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.measurement.smoother import Motion, Paths
from annotator.vision.tracking.measurement.triangulation import fit_people
from tests.vision.staging import boxes_on, camera_at, corner_cameras


def fitted(cameras, detections):
    rig = Rig(cameras)
    boxes = NoiseModel.unknown(len(rig)).correct(rig, measure(rig, detections, detections.frame))
    fit, _ = fit_people(boxes, np.zeros(len(boxes), int), 1, 1.72)
    return fit.state[0] + rig.origin


def turned(camera, rotation_vector):
    rotation = Rotation.from_rotvec(rotation_vector).as_matrix() @ camera.R
    return replace(camera, R=rotation, t=-rotation @ camera.centre)


@pytest.mark.parametrize(
    "cameras",
    [
        corner_cameras(),
        [turned(camera, [0, 0, np.pi / 2]) for camera in corner_cameras()],
        [camera_at(1, -2, 7), camera_at(-2, 1, 6), camera_at(3, 3, 6)],
    ],
    ids=["upright", "on their sides", "overhead"],
)
def test_several_views_give_position_and_height(cameras):
    assert fitted(cameras, boxes_on(cameras, 1.0, -1.5, 1.85)) == pytest.approx([1.0, -1.5, 1.85], abs=0.08)


def test_a_box_that_is_given_twice_is_measured_once_with_its_higher_score():
    cameras = corner_cameras()
    once = boxes_on(cameras, 1, 1, 1.7)
    twice = Detections.concatenate([replace(once, score=once.score / 2), once])
    assert measure(Rig(cameras), twice, np.zeros(8, int)).row.tolist() == [4, 5, 6, 7]


def test_feet_hidden_in_both_views_barely_move_the_fit():
    cameras = [camera_at(9, 0, 2.2), camera_at(0, 9, 2.2)]
    detections = boxes_on(cameras, 0, 0, 1.72)
    detections.box[:, 3] *= 0.5
    left, top, width, height = detections.box[0]
    assert np.linalg.norm(cameras[0].cast_to_ground([left + width / 2, top + height])[0]) > 4
    assert fitted(cameras, detections)[:2] == pytest.approx([0, 0], abs=0.2)


def test_a_box_cut_by_the_side_of_the_picture_is_placed_by_its_other_edge():
    cameras = [camera_at(0, -6, 2.5), camera_at(12, 0, 3)]
    detections = boxes_on(cameras, 4.5, 0, 1.72)
    assert detections.box[0, 0] < 959 < detections.box[0, 0] + 0.7 * detections.box[0, 2]
    assert fitted(cameras, detections)[:2] == pytest.approx([4.5, 0], abs=0.1)


def test_boxes_that_cannot_show_a_person_are_left_out():
    boxes = [[400, 300, 40, 120], [400, 300, 0, 0], [-500, 300, 40, 120], [400, 5, 20, 60], [400, 300, -40, 120]]
    boxes += [[np.nan, 300, 40, 120]]
    detections = Detections(np.zeros(6, int), np.zeros(6, int), np.array(boxes, float), np.ones(6))
    assert measure(Rig([camera_at(0, -8, 2.5)]), detections, detections.frame).row.tolist() == [0]


def test_a_turned_camera_is_brought_back_into_agreement():
    cameras, spots = corner_cameras(), np.random.default_rng(0).uniform(-3, 3, (80, 2))
    detections = Detections.concatenate([boxes_on(cameras, x, y, 1.72) for x, y in spots])
    rig = Rig([turned(cameras[0], [0, 0.035, 0]), *cameras[1:]])
    boxes = measure(rig, detections, np.arange(len(detections)) // 4)

    def disagreement_m(noise):
        corrected = noise.correct(rig, boxes)
        fit, _ = fit_people(corrected, boxes.instant, len(spots), 1.72)
        return np.abs(corrected.residuals(fit.state[boxes.instant])[:, BEARING]).mean()

    assert disagreement_m(NoiseModel.unknown(4)) > 0.07
    assert disagreement_m(NoiseModel.unknown(4).refitted(rig, boxes, boxes.instant)) < 0.02


def test_correcting_two_cameras_does_not_shrink_the_scene():
    rng, cameras = np.random.default_rng(0), [camera_at(-4, -8, 2), camera_at(4, -8, 2)]
    spots = rng.uniform(-3, 3, (200, 2))
    detections = Detections.concatenate([boxes_on(cameras, x, y, rng.normal(1.85, 0.1)) for x, y in spots])
    detections.box[:] += rng.normal(0, 0.02, (400, 4)) * detections.box[:, 3:]
    rig = Rig(cameras)
    boxes = measure(rig, detections, np.arange(400) // 2)
    noise = NoiseModel.unknown(2).refitted(rig, boxes, boxes.instant)
    fit, _ = fit_people(noise.correct(rig, boxes), boxes.instant, 200, noise.height_m)
    assert np.linalg.norm((fit.state + rig.origin)[:, :2] - spots, axis=1).mean() < 0.15


def test_a_noisy_camera_is_found_out():
    rng, cameras = np.random.default_rng(0), corner_cameras()
    detections = Detections.concatenate([boxes_on(cameras, x, y, 1.72) for x, y in rng.uniform(-3, 3, (150, 2))])
    shaky = detections.camera == 2
    detections.box[shaky, 0] += rng.normal(0, 0.15 / 1.72, 150) * detections.box[shaky, 3]
    rig = Rig(cameras)
    boxes = measure(rig, detections, np.arange(len(detections)) // 4)
    noise_m = NoiseModel.unknown(4).refitted(rig, boxes, boxes.instant).noise_m[:, BEARING]
    assert noise_m[2] == pytest.approx(0.15, abs=0.05)
    assert noise_m[[1, 3]].max() < 0.06


def test_the_smoother_agrees_with_gaussian_process_regression():
    """Integrated white noise has a known kernel. The smoother's prior on speed is moved to the start, and is weak."""
    time = np.array([0, 0.5, 1, 2.5, 3, 3.5, 4])
    x = 0.2 * time + np.array([0, 0.01, -0.01, 0.05, 0.02, 0.03, -0.02])
    early, late = np.minimum.outer(time, time), np.maximum.outer(time, time)
    kernel = 1e4 + np.outer(time, time) + Motion.agility * early**2 * (late / 2 - early / 6)
    gain = kernel @ np.linalg.inv(kernel + 0.01 * np.eye(7))

    # A second tracklet, far away, must have no effect.
    position = np.r_[np.c_[x, -x], np.full((7, 2), 50.0)]
    paths = Paths(np.repeat([0, 1], 7), np.tile(time, 2), position, np.tile(0.01 * np.eye(2), (14, 1, 1)), Motion())
    assert paths.state[:7, :2] == pytest.approx(np.c_[gain @ x, -gain @ x], abs=0.003)
    assert paths.end_covariance[6, 0, 0] == pytest.approx(0.01 * gain[6, 6], rel=0.05)


def test_the_smoother_shrugs_off_an_outlier():
    time = np.arange(11) / 2
    position = np.c_[time, np.zeros(11)]
    position[5, 1] = 3
    assert (
        abs(Paths(np.zeros(11, int), time, position, np.tile(0.01 * np.eye(2), (11, 1, 1)), Motion()).state[5, 1]) < 0.3
    )
