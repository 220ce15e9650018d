import cv2
import numpy as np
import pytest

from annotator.data.tables import Tracks
from annotator.vision.crops import hidden_shares, rectified_crops
from annotator.vision.reid.samples import of_labels
from calibration.cuboid import Cuboids
from tests.vision.staging import boxes_on, camera_at, corner_cameras, opencv_pixels


def spot_in_crop(camera, feet, point, scale=1):
    """Where a dot drawn at a world point lands in the crop of a 1.8 m person: column and row."""
    picture = np.zeros((camera.height, camera.width, 3), np.uint8)
    cv2.circle(picture, np.round(opencv_pixels(camera, [point])[0] * 16).astype(int), 48, (255, 255, 255), -1, shift=4)
    picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    crops, usable = rectified_crops(camera, picture, np.array([feet], float), np.array([1.8]))
    assert usable.all()
    moments = cv2.moments(crops[0, ..., 0])
    return moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]


@pytest.mark.parametrize("scale", [1, 0.5], ids=["as calibrated", "a smaller picture"])
@pytest.mark.parametrize(("right_m", "up_m"), [(0, 0), (0, 1.8), (0.2, 0.9)])
def test_a_crop_is_a_metric_upright_view_even_at_the_edge_of_a_tilted_distorted_picture(right_m, up_m, scale):
    camera = camera_at(0, -5, 4, target=(-2.5, 0, 0.5))
    # The crop spans 0.6 m by 2 m, from 0.1 m above the head.
    expected = (right_m + 0.3) / 0.6 * 64 - 0.5, (1.9 - up_m) / 2 * 128 - 0.5
    assert spot_in_crop(camera, (0, 0, 0), (right_m, 0, up_m), scale) == pytest.approx(expected, abs=1)


def test_someone_straight_below_gets_a_crop_and_someone_out_of_view_gets_none():
    camera, white = camera_at(0, 0, 5, target=(0, 0, 0)), np.full((720, 960, 3), 255, np.uint8)
    crops, usable = rectified_crops(camera, white, np.array([[0.0, 0, 0], [30, 0, 0], [0, 0, 9]]), np.full(3, 1.8))
    assert usable.tolist() == [True, False, False]
    assert crops[0].min() == 255


def people_at(*places, height_m=1.8):
    count = len(places)
    return Cuboids(np.c_[places, np.zeros(count)], np.tile([0.5, 0.5, height_m], (count, 1)), np.zeros(count))


@pytest.mark.parametrize(
    ("camera_height_m", "other", "expected"),
    [
        (1.0, (0, -1), 1),
        (1.0, (0, 1), 0),
        (1.0, (1, -1), 0),
        (1.0, (0.22, -0.5), 0.45),
        (6.0, (0, -1), 0.4),
        (6.0, (0, -3), 0),
    ],
    ids=["in front", "behind", "beside", "half in front", "seen over", "seen well over"],
)
def test_the_hidden_share_counts_nearer_people_alone(camera_height_m, other, expected):
    crowd = people_at((0, 0), other)
    assert hidden_shares(camera_at(0, -5, camera_height_m), crowd[:1], crowd) == pytest.approx([expected], abs=0.1)


def test_a_coarse_label_is_cut_where_its_box_is_and_as_tall():
    cameras, bodies = corner_cameras(), people_at((0.2, 0.1), height_m=1.7)
    boxes = boxes_on(cameras, 0, 0, 1.9)[:3]
    samples = of_labels(cameras, Tracks(np.array([0]), np.array([7]), bodies, np.ones(1)), boxes)
    assert samples.row.tolist() == [0, 1, 2, -1]
    columns = [
        camera.project(np.add(feet, [0, 0, 0.9]))[0][0] for camera, feet in zip(cameras, samples.feet, strict=True)
    ]
    assert columns[:3] == pytest.approx(boxes.box[:, 0] + boxes.box[:, 2] / 2, abs=1)
    assert samples.height_m == pytest.approx([1.9, 1.9, 1.9, 1.7], abs=0.08)
