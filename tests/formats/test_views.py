import numpy as np
import pytest
import shapely

from annotator.formats.views import view_of
from calibration.camera import Camera
from calibration.cuboid import EDGES
from calibration.lens import FisheyeLens, OpenCVLens
from tests.formats.releasing import rows_of, tracks_of


def camera_with(lens):
    return Camera.looking_at("C", centre=(0, -5, 1.6), target=(0, 0, 1), size=(640, 480), focal=400, lens=lens)


def crowd():
    rng = np.random.default_rng(0)
    return tracks_of(
        *(
            (frame, number, *rng.uniform(-6, 6, 2), 0, 0.5, 0.6, 1.7, rng.uniform(-3, 3))
            for frame in (0, 5, 6)
            for number in range(60)
        )
    )


def test_visibility_is_the_share_of_a_box_in_the_picture_and_behind_no_nearer_one():
    camera = camera_with(OpenCVLens())
    view = view_of(rows_of(crowd()), 0, camera)
    tracks, boxes = view.rows.tracks, shapely.box(*view.clipped.T)
    distance = np.linalg.norm((tracks.cuboids.position - camera.centre)[:, :2], axis=1)
    exact = [
        box.difference(shapely.union_all(boxes[(tracks.frame == frame) & (distance < far)])).area
        / shapely.box(*whole).area
        for box, whole, frame, far in zip(boxes, view.whole, tracks.frame, distance, strict=True)
    ]
    assert np.histogram(exact, 4, (0, 1))[0].min() >= 3, "the crowd has people hidden to every degree"
    assert view.visibility == pytest.approx(exact, abs=0.035)


def test_a_person_marked_as_hidden_is_invisible_in_that_camera_only():
    rows = rows_of(tracks_of((0, 1, 0, 0)))
    rows.occluded[0, 1] = True
    assert [view_of(rows, index, camera_with(OpenCVLens())).visibility.tolist() for index in (0, 1)] == [[1], [0]]


@pytest.mark.parametrize("lens", [OpenCVLens(), OpenCVLens([-0.4, 0, 0, 0]), FisheyeLens()])
def test_a_box_bounds_the_cuboids_edges_also_where_they_pass_behind_the_camera(lens):
    cuboids, camera = crowd().cuboids, camera_with(lens)
    corners = cuboids.corners_in_world
    pixels, exists = camera.project_edges(corners[:, EDGES[:, 0]], corners[:, EDGES[:, 1]], samples=5)
    boxes, visible = cuboids.boxes_in(camera)
    assert (visible & ~exists.all(axis=(1, 2))).any()
    for row in np.flatnonzero(visible):
        points = pixels[row][exists[row]]
        assert boxes[row] == pytest.approx([*points.min(axis=0), *points.max(axis=0)])
