"""Cameras that are off, a site that is saved, and a video of a checkerboard."""

import tempfile
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from annotator.apps.calibrations.selectors import cameras_of
from calibration.camera import Camera
from calibration.lens import FisheyeLens, OpenCVLens
from tests import stairs
from tests.scenes import write_video

NO_MARKS = {"points": [], "lines": [], "lengths": [], "settings": {}}
BOARD_FOCAL_PX = 400


def nudged(sequence):
    """The whole rig, 0.3 m along x."""
    return [camera.moved(np.zeros(3), np.array([0.3, 0, 0])) for camera in cameras_of(sequence)]


def in_another_world(sequence, degrees=90, shift=(3, -1, 0), scale=1):
    """The same rig in other coordinates, and the function that takes points there."""
    turn = Rotation.from_euler("z", degrees, degrees=True)

    def carried(points):
        return scale * turn.apply(points) + shift

    return [each.moved(turn.as_rotvec(), carried(each.centre) - each.centre) for each in cameras_of(sequence)], carried


def save_site(curator, **changes):
    site = curator.get("calibrating/site/")
    body = {key: site[key] for key in ("calibration", "region", "ignored")} | {"ground": site["ground"]["key"]}
    return curator.http.put(curator.url + "calibrating/site/", body | changes, format="json")


def tried_stairs(curator):
    content, upload = stairs.as_obj(*stairs.quads()), "00000000-0000-4000-8000-000000000000"
    address = f"{curator.url}calibrating/uploads/{upload}/?size={len(content)}&offset=0"
    curator.http.put(address, content, content_type="application/octet-stream")
    return curator.post("calibrating/site/ground/", {"upload": upload, "name": "stairs.obj"}).json()["ground"]["key"]


@cache
def board_video(fisheye=False, tilt=4):
    """Six by five squares at 480x360, from seven sides."""
    lens, pictures = FisheyeLens([0, 0, 0, 0]) if fisheye else OpenCVLens([-0.12, 0.02, 0, 0]), []
    pixels = np.stack(np.meshgrid(np.arange(480), np.arange(360)), axis=-1)
    view = {"size": (480, 360), "focal": BOARD_FOCAL_PX, "lens": lens}
    rays = Camera("board", 480, 360, lens, _above(view, 0, 0).K, np.eye(3), np.zeros(3)).rays(pixels)[0]
    for angle in np.arange(7) * 0.9:
        camera = _above(view, angle, tilt)
        camera = camera.moved(angle * camera.R[2], np.zeros(3))
        directions = rays @ camera.R
        x, y, _ = np.moveaxis(camera.centre - directions * camera.centre[2] / directions[..., 2:], -1, 0)
        # Soft edges, or the corners would be no more exact than a pixel.
        shade = np.tanh(8 * np.sin(np.pi * x)) * np.tanh(8 * np.sin(np.pi * y))
        grey = np.where((x > 0) & (x < 6) & (y > 0) & (y < 5), 128 + 110 * shade, 238).astype(np.uint8)
        pictures.append(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB))
    with tempfile.TemporaryDirectory() as folder:
        write_video(path := Path(folder, "board.mp4"), pictures, 5, options={"crf": "12", "preset": "ultrafast"})
        return path.read_bytes()


def _above(view, angle, tilt):
    aside = np.array([np.cos(angle), np.sin(angle), 0])
    return Camera.looking_at("board", centre=[3, 2.5, 9] + tilt * aside, target=[3, 2.5, 0] + tilt / 8 * aside, **view)
