"""The demo's hall with two cameras on each wing and none on the middle, as in the setting of the CAN paper."""

import numpy as np
from PIL import Image

from annotator.demo.filming import FPS, film
from annotator.formats import tracks_csv
from annotator.vision.progress import silent
from calibration.camera import Camera
from calibration.lens import OpenCVLens
from tests.vision.staging import mota_and_idf1

SECONDS, PEOPLE = 60, 12
# The east wing is darker and warmer.
EAST_LIGHT = np.array([0.88, 0.82, 0.74])


def cameras():
    lens = OpenCVLens([-0.1, 0.02, 0, 0, 0])
    return [
        Camera.looking_at(
            f"{wing}-{side}", centre=(x, y, 4.5), target=(aim, to, 0.5), size=(640, 480), focal=560, lens=lens
        )
        for wing, x, aim in (("west", 9.5, 3.5), ("east", 14.5, 20.5))
        for side, y, to in (("south", 0.5, 7), ("north", 15.5, 9))
    ]


def in_view(tracks):
    """(rows, cameras): who stands in each picture."""
    chests = tracks.cuboids.position + np.array([0, 0, 1.1])
    projected = [(camera, *camera.project(chests)) for camera in cameras()]
    return np.column_stack([exists & camera.in_picture(pixels) for camera, pixels, exists in projected])


def render(folder, seed, habits=None):
    film(folder, silent, SECONDS * FPS, cameras=cameras(), people=PEOPLE, habits=habits, seed=seed, with_robot=False)
    for path in folder.glob("frames/east-*/*.jpg"):
        Image.fromarray((np.array(Image.open(path)) * EAST_LIGHT).astype(np.uint8)).save(path, quality=88)
    seen = in_view(tracks_csv.read(folder / "truth.csv").tracks)
    assert not (seen[:, :2].any(axis=1) & seen[:, 2:].any(axis=1)).any(), "the two wings' views overlap"


def idf1(folder, tracks):
    """One id a person across all cameras, wherever some camera has them in view."""
    truth = tracks_csv.read(folder / "truth.csv").tracks
    return round(mota_and_idf1(*(rows[in_view(rows).any(axis=1)] for rows in (truth, tracks)))[1], 1)
