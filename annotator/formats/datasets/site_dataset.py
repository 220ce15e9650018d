"""Data set classes for training MVDet and TrackTacular on a `wildtrack` export that has pictures.

Copy this file into the project, and use a class below where the project makes `Wildtrack(path)`:

    base = MVDetSite("export/train", "export/test")         # in MVDet's main.py
    base = TrackTacularSite("export/train", "export/test")  # in TrackTacular's pedestrian_datamodule.py

With one folder, the last tenth of its frames is the test set. TrackTacular also needs the site's settings:

    python site_dataset.py export/train export/test > configs/d_site.yml

Both projects read labels from one folder, and test on the last tenth of the frame numbers. The classes therefore
write the labels again, with new frame numbers, into a temporary folder. They change nothing in the export.

This file is the same in every export. It needs only NumPy and OpenCV.
"""

# MVDet runs on old versions of Python.
from __future__ import annotations

import json
import math
import shutil
import sys
import tempfile
import warnings
import weakref
from collections.abc import Container
from pathlib import Path
from typing import Any

import cv2
import numpy as np

LABELS, CELL_CM = "annotations_positions", 2.5
SIDES = ("xmin", "ymin", "xmax", "ymax")


class Site:
    """Any site, shown in a right-handed world in centimetres, whose origin is the grid's corner on the ground.

    The projects compute in float32, which is too coarse for map coordinates.
    """

    indexing, frame_step = "ij", 1

    def __init__(self, train: str | Path, test: str | Path | None = None) -> None:
        self.__name__ = "Site"
        folders = [Path(each).expanduser().absolute() for each in (train, test) if each is not None]
        self._read_site(folders)
        sides = [self._frames_in(folder) for folder in folders]
        if len(sides) == 1:
            cut = len(sides[0]) * 9 // 10
            sides = [sides[0][:cut], sides[0][cut:]]
        if not all(sides):
            raise ValueError("training and testing each need a frame with labels and every camera's picture")
        # A number stays free between the two, so that no test frame seems to follow a training frame.
        self.num_frame = 10 * max(len(sides[0]) // 9 + 1, len(sides[1]))
        # From the projects' frame numbers to the export's label files, which are named by its own.
        self.label_files = dict(enumerate(sides[0]))
        self.label_files.update(enumerate(sides[1], start=int(self.num_frame * 0.9)))
        self.root = tempfile.mkdtemp(prefix="site-labels-")
        weakref.finalize(self, shutil.rmtree, self.root, True)
        Path(self.root, LABELS).mkdir()
        for frame, path in self.label_files.items():
            Path(self.root, LABELS, f"{frame:08d}.json").write_text(json.dumps(self._people_in(path)))

    def get_image_fpaths(self, frame_range: Container[int]) -> dict[int, dict[int, str]]:
        wanted = [(frame, path) for frame, path in self.label_files.items() if frame in frame_range]
        return {cam: {frame: str(_picture(path, cam)) for frame, path in wanted} for cam in range(self.num_cam)}

    def get_worldgrid_from_pos(self, pos: int) -> Any:
        return np.array([pos % self.worldgrid_shape[0], pos // self.worldgrid_shape[0]])

    def _read_site(self, folders: list[Path]) -> None:
        for folder in folders:
            if not (folder / LABELS).is_dir():
                raise ValueError(f"{folder} has no {LABELS}; give a split's folder, with any withheld labels in it")
        cameras, *others = (_cameras_in(folder / "calibrations") for folder in folders)
        if any(each != cameras for each in others):
            raise ValueError("the two folders have different cameras; give two splits of one sequence")
        self._mirrored = _is_mirrored(folders[0] / "calibrations")
        # Withheld labels can have a grid of their own.
        self._grids = {folder: _load(folder / "grid.json") for folder in folders}
        ends = [
            (folder, end) for folder, grid in self._grids.items() for end in (0, grid["columns"] * grid["rows"] - 1)
        ]
        corners = np.array([self._cell(*each) for each in ends])
        self._first_cell = corners.min(axis=0)
        # The models shrink the grid four times.
        self.worldgrid_shape = [4 * math.ceil(cells / 4) for cells in corners.max(axis=0) - self._first_cell + 1]
        self.worldgrid2worldcoord_mat = self.worldcoord_from_worldgrid_mat = np.diag([CELL_CM, CELL_CM, 1])
        origin = [*self._first_cell * CELL_CM, 100 * _load(folders[0] / "case.json").get("ground_level", 0)]
        self.num_cam, self.intrinsic_matrices, self.extrinsic_matrices = len(cameras), [], []
        for camera in cameras:
            rotation, translation = np.array(cv2.Rodrigues(np.array(camera["rvec"]))[0]), np.array(camera["tvec"])
            if self._mirrored:
                rotation, translation = rotation * [-1, 1, -1], translation * -100
            self.intrinsic_matrices.append(np.reshape(camera["matrix"], (3, 3)))
            self.extrinsic_matrices.append(np.column_stack([rotation, translation + rotation @ origin]))
        self._sizes = np.array([camera["size"] for camera in cameras])
        self.img_shape = [4 * math.ceil(pixels / 4) for pixels in self._sizes.max(axis=0)[::-1]]

    def _cell(self, folder: Path, position: int) -> Any:
        """Counted from the right-handed world's origin."""
        grid = self._grids[folder]
        row, column = divmod(position, grid["columns"])
        x, y = round(grid["x0"] * 100 / CELL_CM) + column, round(grid["y0"] * 100 / CELL_CM) + row
        return np.array([x, -y if self._mirrored else y])

    def _frames_in(self, folder: Path) -> list[Path]:
        paths = sorted((folder / LABELS).glob("[0-9]*.json"), key=lambda path: int(path.stem))
        whole = [path for path in paths if all(_picture(path, cam).exists() for cam in range(self.num_cam))]
        if not whole:
            raise ValueError(f"no frame in {folder} has every camera's picture; export with --pictures")
        if len(whole) < len(paths):
            warnings.warn(f"left out {len(paths) - len(whole)} frames of {folder} that lack a picture", stacklevel=1)
        return whole

    def _people_in(self, path: Path) -> list[dict[str, Any]]:
        people: list[dict[str, Any]] = _load(path)
        for person in people:
            x, y = (self._cell(path.parents[1], person["positionID"]) - self._first_cell).tolist()
            person["positionID"] = x + y * self.worldgrid_shape[0]
        return people


class MVDetSite(Site):
    """MVDet takes all pictures to be `img_shape`, and resizes them alike. Boxes and lenses are scaled to that size."""

    def _read_site(self, folders: list[Path]) -> None:
        super()._read_site(folders)
        self._scales = self.img_shape[::-1] / self._sizes
        for matrix, scale in zip(self.intrinsic_matrices, self._scales):  # noqa: B905
            matrix[:2] *= scale[:, None]

    def _people_in(self, path: Path) -> list[dict[str, Any]]:
        people = super()._people_in(path)
        for view in (view for person in people for view in person["views"] if _is_box(view)):
            for index, side in enumerate(SIDES):
                view[side] = math.floor(view[side] * self._scales[view["viewNum"], index % 2])
        return people


class TrackTacularSite(Site):
    """TrackTacular fails on a frame with nobody in it, and on a picture without a box."""

    _most_people = 0

    def settings(self) -> dict[str, Any]:
        """In place of its `d_wildtrack.yml`."""
        columns, rows = self.worldgrid_shape
        # It takes a map that is 150 wide for a data set in metres, and would score the tracks in the wrong unit.
        columns += 4 * (columns == 600)
        corners = np.array([[x, y, 0, 1 / CELL_CM] for x in (0, columns) for y in (0, rows)]) * CELL_CM
        farthest = max((corners @ pose[2]).max() for pose in self.extrinsic_matrices)
        model = {
            "resolution": [rows // 4, 4, columns // 4],
            "bounds": [0, columns, 0, rows, 0, 200],
            "depth": [32, 100, math.ceil(farthest)],
            "num_cameras": self.num_cam,
            "max_detections": max(60, self._most_people),
        }
        data = {"data_dir": str(next(iter(self._grids)))}
        return {"data": {"class_path": "datasets.PedestrianDataModule", "init_args": data}, "model": model}

    def _frames_in(self, folder: Path) -> list[Path]:
        counts = {path: len(_load(path)) for path in super()._frames_in(folder)}
        self._most_people = most = max(self._most_people, *counts.values())
        if most > 60:
            warnings.warn(f"set max_objects to {most} or more in TrackTacular's PedestrianDataset", stacklevel=1)
        empty = list(counts.values()).count(0)
        if empty:
            warnings.warn(f"left out {empty} frames of {folder} that have nobody in them", stacklevel=1)
        return [path for path, count in counts.items() if count]

    def _people_in(self, path: Path) -> list[dict[str, Any]]:
        people = super()._people_in(path)
        for cam in range(self.num_cam):
            if not any(_is_box(person["views"][cam]) for person in people):
                # It passes over a box this far outside the picture.
                people[0]["views"][cam].update(dict.fromkeys(SIDES, -(10**6)))
        return people


def _load(path: Path) -> Any:
    return json.loads(path.read_text())


def _picture(label_file: Path, cam: int) -> Path:
    return label_file.parents[1] / "Image_subsets" / f"C{cam + 1}" / f"{label_file.stem}.png"


def _is_box(view: dict[str, Any]) -> bool:
    return any(view[side] != -1 for side in SIDES)


def _is_mirrored(calibrations: Path) -> bool:
    """Such an export follows MultiviewX: its world is left-handed, and in metres."""
    return (calibrations / "intrinsic").is_dir()


def _cameras_in(calibrations: Path) -> list[dict[str, list[float]]]:
    lenses, cameras = calibrations / ("intrinsic" if _is_mirrored(calibrations) else "intrinsic_zero"), []
    # Camera2 comes before Camera10.
    for path in sorted(lenses.glob("intr_*.xml"), key=lambda path: (len(path.name), path.name)):
        pose_path = calibrations / "extrinsic" / f"extr_{path.name[5:]}"
        lens, pose = (cv2.FileStorage(each.read_text(), cv2.FILE_STORAGE_MEMORY) for each in (path, pose_path))
        if any(_numbers(lens, "distortion_coefficients")):
            raise ValueError(f"{path} has lens distortion, which these projects ignore; export the release again")
        size = [lens.getNode(name).real() for name in ("image_width", "image_height")]
        vectors = {name: _numbers(pose, name) for name in ("rvec", "tvec")}
        cameras.append({"matrix": _numbers(lens, "camera_matrix"), "size": size, **vectors})
    return cameras


def _numbers(storage: cv2.FileStorage, name: str) -> list[float]:
    node = storage.getNode(name)
    node = node.getNode("data") if node.isMap() else node
    return [node.at(index).real() for index in range(node.size())]


if __name__ == "__main__":
    # JSON is YAML too.
    sys.stdout.write(json.dumps(TrackTacularSite(*sys.argv[1:]).settings(), indent=1) + "\n")
