"""A sequence's cameras as a format can describe them, and the pictures that go with those."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from annotator.data.tables import Instants
from annotator.formats.dataset import Dataset, DatasetSequence, Rows
from annotator.formats.datasets.layout import write_json
from annotator.formats.views import View, view_of
from calibration.arrays import Picture
from calibration.camera import Camera, synchronised
from calibration.lens import OpenCVLens
from calibration.readers import cameras_json

# A bare list of cameras, so that importing the folder again does not find a second calibration.
RECORDED = "true_lenses.json"


def any_lens(camera: Camera) -> bool:
    return True


def opencv_lens(camera: Camera) -> bool:
    """What `cv2.projectPoints` gets right: it knows no fisheye, and ignores skew."""
    return camera.lens.model == OpenCVLens.model and not camera.K[0, 1]


def pinhole(camera: Camera) -> bool:
    return opencv_lens(camera) and not any(camera.lens.coefficients)


def opencv_coefficients(camera: Camera) -> list[float]:
    """At least the five that readers expect."""
    coefficients = list(camera.lens.coefficients)
    return coefficients + [0.0] * (5 - len(coefficients))


class Optics:
    """A camera that the format cannot hold becomes a pinhole with the same pose, focal lengths and principal point."""

    def __init__(self, dataset: Dataset, source: DatasetSequence, holds: Callable[[Camera], bool] = any_lens) -> None:
        self._dataset, self._source = dataset, source
        self._straightened = [index for index, camera in enumerate(source.cameras) if not holds(camera)]
        self._maps: dict[int, tuple[cv2.typing.MatLike, cv2.typing.MatLike]] = {}
        # Exported pictures are numbered by frame, so their clocks already agree.
        self.cameras = [synchronised(each) if source.pictures else each for each in source.cameras]
        for index in self._straightened:
            matrix = self.cameras[index].K.copy()
            matrix[0, 1] = 0
            self.cameras[index] = replace(self.cameras[index], lens=OpenCVLens(), K=matrix, ignored=())
        if holds is not any_lens:
            self.cameras = list(map(_squared, self.cameras))

    def views(self, rows: Rows) -> list[View]:
        return [
            view_of(rows, index, camera, self._source.shows(index, rows.tracks.frame))
            for index, camera in enumerate(self.cameras)
        ]

    def picture(self, camera: int, frame: int) -> Picture | None:
        """None where pictures were not asked for, or the camera has none of that frame."""
        if not self._source.pictures:
            return None
        self._dataset.advance(0)
        picture = self._source.pictures(camera, frame)
        if picture is None or camera not in self._straightened:
            return picture
        if camera not in self._maps:
            self._maps[camera] = _recorded_pixels(self.cameras[camera], self._source.cameras[camera])
        return np.asarray(cv2.remap(picture, *self._maps[camera], cv2.INTER_LINEAR))

    def picture_or_black(self, camera: int, frame: int) -> Picture:
        """For formats that number pictures by their order, where a missing one would shift all that follow."""
        picture, size = self.picture(camera, frame), (self.cameras[camera].height, self.cameras[camera].width, 3)
        return np.zeros(size, np.uint8) if picture is None else picture

    def write_pictures(
        self, instants: Instants, path_of: Callable[[int, int], Path], *, black: bool = False
    ) -> set[tuple[int, int]]:
        """Paths are by camera index and frame. Returns the pairs that were wanted, and of which there is none."""
        missing = set()
        for key in product(range(len(self.cameras)), instants.frame.tolist()) if self._source.pictures else ():
            if (picture := self.picture_or_black(*key) if black else self.picture(*key)) is None:
                missing.add(key)
            else:
                write_picture(picture, path_of(*key))
        return missing

    def explain(self, folder: Path) -> list[str]:
        """Keeps the true lenses in the folder, if any was replaced, and returns what the user should know."""
        if not self._straightened:
            return []
        write_json(folder / RECORDED, cameras_json.to_records(self._source.cameras))
        names = ", ".join(self.cameras[index].name for index in self._straightened)
        remedy = (
            "are undistorted to match" if self._source.pictures else "fit only once undistorted, as an export's are"
        )
        return [
            f"The format cannot hold the lens of {names}, so the calibration and boxes are a pinhole's, and the"
            f" pictures {remedy}. The true lenses are in {RECORDED}."
        ]


def write_picture(picture: Picture, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path, quality=95, compress_level=3)


def _recorded_pixels(straight: Camera, recorded: Camera) -> tuple[cv2.typing.MatLike, cv2.typing.MatLike]:
    """Where each of the pinhole's pixels lies in the recorded picture, for `cv2.remap`."""
    found = np.empty((straight.height, straight.width, 2), np.float32)
    columns, rays_from_pixels = np.arange(straight.width), np.linalg.inv(straight.K)
    for row in range(straight.height):
        rays = np.column_stack(np.broadcast_arrays(columns, row, 1.0)) @ rays_from_pixels.T
        pixels, exists = recorded.project_from_camera(rays)
        found[row] = np.where(exists[:, None], np.clip(pixels, -9, 2**15 - 9), -9)
    return cv2.convertMaps(found[..., 0].copy(), found[..., 1].copy(), cv2.CV_16SC2)


def _squared(camera: Camera) -> Camera:
    """With an R that survives becoming a quaternion or a vector: at map coordinates, its last digits are pixels."""
    rotation = Rotation.from_matrix(camera.R).as_matrix()
    if np.abs(rotation - camera.R).max() < 1e-14:
        return camera
    return replace(camera, R=rotation, t=rotation @ np.linalg.solve(camera.R, camera.t))
