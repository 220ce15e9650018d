"""OpenLABEL's cameras: the lenses of its streams, and poses from its chain of coordinate systems. In metres."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from natsort import natsorted
from pydantic import AliasChoices, Field
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from calibration.arrays import Floats
from calibration.camera import AnyCamera, Camera
from calibration.errors import InputError
from calibration.readers.files import MAX_LARGE_JSON_BYTES, Document, Mark, open_json
from calibration.readers.stated import Pose, StatedRig, inverse, stated
from calibration.readers.values import Fields, Number, Numbers, Side, Vector, intrinsic

_IS_OPENLABEL = Mark((".json",), r'"openlabel"\s*:')
_END_BYTES = 2**18
# Of a folder's JSON files, where each frame has one.
_FILES_TRIED = 5
_COMPARED_BYTES = 5 * 2**20
_MOST_CUBOIDS = 2000
# How far a cuboid's bottom usually is from the ground.
_BOTTOM_M = 0.15


class _Pose(Fields):
    matrix4x4: Annotated[Numbers, Field(min_length=16, max_length=16)] | None = None
    quaternion: tuple[Number, Number, Number, Number] | None = None
    euler_angles: Vector = (0, 0, 0)
    sequence: Annotated[str, Field(pattern="^(XY[XZ]|XZ[XY]|YX[YZ]|YZ[XY]|ZX[YZ]|ZY[XZ])$")] = "ZYX"
    translation: Vector = (0, 0, 0)


class _System(Fields):
    type: str = ""
    parent: str | None = ""
    pose_wrt_parent: _Pose | None = None


class _Pinhole(Fields):
    width_px: Side | None = None
    height_px: Side | None = None
    # The schema has the first names, and the VCD library the second.
    matrix: Annotated[Numbers, Field(min_length=9, max_length=12)] = Field(
        validation_alias=AliasChoices("camera_matrix", "camera_matrix_3x4", "camera_matrix_3x3")
    )
    dist: Numbers | None = Field(None, validation_alias=AliasChoices("distortion_coeffs", "distortion_coeffs_1xN"))


class _Fisheye(Fields):
    """OpenCV's model. Without focal lengths, the coefficients are of a polynomial that we do not have."""

    width_px: Side
    height_px: Side
    fx: Number = Field(validation_alias=AliasChoices("focal_length_x", "focal_length_x_px"))
    fy: Number = Field(validation_alias=AliasChoices("focal_length_y", "focal_length_y_px"))
    cx: Number = Field(validation_alias=AliasChoices("center_x_px", "center_x"))
    cy: Number = Field(validation_alias=AliasChoices("center_y_px", "center_y"))
    dist: Numbers = Field(validation_alias=AliasChoices("lens_coeffs", "lens_coeffs_1x4"))


class _Stream(Fields):
    stream_properties: dict[str, Any] | None = None


class _File(Fields):
    coordinate_systems: dict[str, _System] = {}
    streams: dict[str, _Stream] = {}


class _Chain:
    def __init__(self, document: Document) -> None:
        file = document.read(_File, "openlabel")
        self._document, self.systems = document, file.coordinate_systems
        kinds = {name: [*(each.stream_properties or ())] for name, each in file.streams.items()}
        # By camera, the key of its lens.
        self.lenses = {name: key for name, keys in kinds.items() for key in keys if key.startswith("intrinsics_")}
        self.placed = [name for name in self.lenses if name in self.systems and self.systems[name].pose_wrt_parent]

    def ancestors(self, name: str) -> list[str]:
        """From the system itself up to its root."""
        line = [name]
        while (system := self.systems.get(line[-1])) and system.parent:
            if system.parent in line:
                raise InputError(f"the coordinate system {name[:60]} is its own ancestor", self._document.path)
            line.append(system.parent)
        return line

    def parent_from(self, name: str) -> Floats:
        pose, matrix = self.systems[name].pose_wrt_parent or _Pose(), np.eye(4)
        keys = ("openlabel", "coordinate_systems", name)
        if pose.matrix4x4:
            matrix = np.reshape(pose.matrix4x4, (4, 4))
            if not np.allclose(matrix[:3, :3] @ matrix[:3, :3].T, np.eye(3), atol=0.01) or matrix[3, :3].any():
                raise self._document.error(f"the matrix4x4 of {name[:60]} is not a turn and a shift, row by row", *keys)
            return np.vstack([matrix[:3], [0, 0, 0, 1]])
        if pose.quaternion and np.linalg.norm(pose.quaternion) < 1e-6:
            raise self._document.error(f"the quaternion of {name[:60]} is all zeros", *keys)
        turn = (
            Rotation.from_quat(pose.quaternion)
            if pose.quaternion
            else Rotation.from_euler(pose.sequence, pose.euler_angles)
        )
        matrix[:3] = np.column_stack([turn.as_matrix(), pose.translation])
        return matrix

    def between(self, target: str | None, source: str) -> Floats:
        """Takes the points of `source` to `target`, or to its own root."""
        down, up = self.ancestors(target) if target else [], self.ancestors(source)

        def from_below(line: Sequence[str], other: Sequence[str]) -> Floats:
            matrix = np.eye(4)
            for name in line[:-1]:
                if name not in other:
                    matrix = self.parent_from(name) @ matrix
            return matrix

        return np.asarray(np.linalg.solve(from_below(down, up), from_below(up, down)))

    @property
    def above_cameras(self) -> list[str]:
        """The systems that all cameras hang in, the nearest first."""
        lines = [self.ancestors(name)[1:] for name in self.placed]
        return [name for name in (lines[0] if lines else ()) if all(name in line for line in lines)]

    @property
    def world(self) -> str | None:
        """A site's own system rather than a map's, whose origin may be far away and far below."""
        local = (name for name in self.above_cameras if name in self.systems and self.systems[name].type == "local_cs")
        return next(local, None)

    @property
    def of_labels(self) -> str | None:
        """Cuboids that name no system are in that of the sensor to which the cameras are calibrated."""
        nearest = self.above_cameras[:1]
        return next((name for name in nearest if name in self.systems and self.systems[name].type == "sensor_cs"), None)

    def poses(self, name: str, world: str | None) -> tuple[Pose, Pose]:
        """A camera's R and t, as the standard has it, and if its own link of the chain leads the other way."""
        parent, own = self.systems[name].parent, self.parent_from(name)
        above = self.between(world, parent) if parent else np.eye(4)
        first, second = (inverse((each[:3, :3], each[:3, 3])) for each in (above @ own, above @ np.linalg.inv(own)))
        return first, second


def world_from(document: Document, system: str | None = None, cameras: Sequence[AnyCamera] = ()) -> Floats:
    """The 4 x 4 matrix from a coordinate system to the world: the one in which `cameras` stand where the file's do."""
    chain = _Chain(document)
    if not (system := system or chain.of_labels) or not chain.systems:
        return np.eye(4)
    if system not in chain.systems and all(system != each.parent for each in chain.systems.values()):
        raise InputError(f"there is no coordinate system {system[:60]}", document.path)
    centres = np.array([camera.centre for camera in cameras if isinstance(camera, Camera)])

    def distance(world: str | None) -> float:
        own = np.array([inverse(pose)[1] for name in chain.placed for pose in chain.poses(name, world)])
        return round(float(np.linalg.norm(centres[:, None] - own, axis=2).min(axis=1).mean()), 2)

    worlds = [chain.world, None, *chain.above_cameras]
    return chain.between(min(worlds, key=distance) if chain.placed and len(centres) else chain.world, system)


def recognises(path: Path) -> bool:
    """With a camera's lens, which stands before the frames or after them."""
    if not _IS_OPENLABEL(path):
        return False
    with path.open("rb") as file:
        ends = file.read(_END_BYTES)
        file.seek(max(file.seek(0, os.SEEK_END) - _END_BYTES, 0))
        return re.search(rb'"intrinsics_(pinhole|fisheye)"', ends + file.read()) is not None


def one_for_each_rig(folders: Mapping[Path, Sequence[str]]) -> list[Path]:
    """Where each frame has a file, every one repeats the cameras."""
    found: dict[object, Path] = {}
    for folder in natsorted(folders):
        names = [name for name in folders[folder] if name.lower().endswith(".json")]
        for path in filter(recognises, (folder / name for name in names[:_FILES_TRIED])):
            try:
                found.setdefault(repr(open_json(path, _COMPARED_BYTES).read(_File, "openlabel")), path)
            except InputError:
                found[path] = path
    return list(found.values())


def _lens(document: Document, name: str, key: str) -> dict[str, Any]:
    keys = ("openlabel", "streams", name, "stream_properties", key)
    if key == "intrinsics_fisheye":
        fisheye = document.read(_Fisheye, *keys)
        matrix = intrinsic(fisheye.fx, fisheye.fy, fisheye.cx, fisheye.cy)
        return {
            "width": fisheye.width_px,
            "height": fisheye.height_px,
            "model": "fisheye",
            "K": matrix,
            "dist": fisheye.dist,
        }
    if key != "intrinsics_pinhole":
        raise document.error(
            f"the lens {key[:40]} cannot be used; only intrinsics_pinhole and intrinsics_fisheye can", *keys
        )
    lens = document.read(_Pinhole, *keys)
    matrix = [value for index, value in enumerate(lens.matrix) if len(lens.matrix) != 12 or index % 4 < 3]
    dist = lens.dist or []
    return {
        "width": lens.width_px,
        "height": lens.height_px,
        "K": matrix,
        "dist": dist if any(dist[12:]) else dist[:12],
    }


def read(path: Path) -> StatedRig:
    document = open_json(path, MAX_LARGE_JSON_BYTES)
    chain = _Chain(document)
    poses = {name: chain.poses(name, chain.world) for name in chain.placed}
    cameras = [
        stated(
            path,
            name,
            None,
            **_lens(document, name, key),
            **dict(zip("Rt", poses[name][0], strict=True) if name in poses else ()),
        )
        for name, key in chain.lenses.items()
    ]
    notes = [f"The world is the coordinate system {chain.world}."] if chain.world else []
    other_way = {name: both[1] for name, both in poses.items()}
    return StatedRig(
        cameras, "m", notes=notes, other_way=other_way, unsure_of_direction=True, plane=_plane(document, chain)
    )


def _cuboids(document: Document) -> Iterator[tuple[str | None, list[float]]]:
    """Each one's system and values. What is amiss with labels is for their own reader to say."""

    def inner(value: Any, key: str) -> Any:
        return value.get(key) if isinstance(value, dict) else None

    def table(value: Any, key: str) -> dict[str, Any]:
        return found if isinstance(found := inner(value, key), dict) else {}

    file = document.data["openlabel"]
    for frame in table(file, "frames").values():
        for key, each in table(frame, "objects").items():
            cuboids = inner(inner(each, "object_data"), "cuboid")
            for cuboid in cuboids[:1] if isinstance(cuboids, list) else [cuboids]:
                values = inner(cuboid, "val")
                system = inner(cuboid, "coordinate_system") or inner(
                    table(file, "objects").get(key), "coordinate_system"
                )
                if (
                    isinstance(values, list)
                    and len(values) in (9, 10)
                    and all(isinstance(v, int | float) and abs(v) < 1e9 for v in values)
                ):
                    yield system if isinstance(system, str) else None, values


def _plane(document: Document, chain: _Chain) -> tuple[float, float, float] | None:
    """The file states no ground, but its objects stand on one."""
    bottoms = []
    for system, values in islice(_cuboids(document), _MOST_CUBOIDS):
        source = system or chain.of_labels
        matrix = chain.between(chain.world, source) if source in chain.systems and source else np.eye(4)
        bottoms.append((matrix @ [*values[:3], 1])[:3] - [0, 0, values[-1] / 2])
    if not bottoms or np.quantile(np.abs(bottoms)[:, 2], 0.75) < _BOTTOM_M:
        return None
    points = np.array(bottoms)
    middle = np.median(points, axis=0)
    spread = np.linalg.svd(points[:, :2] - points[:, :2].mean(axis=0), compute_uv=False) / np.sqrt(len(points))
    plane = np.array([0, 0, middle[2]])
    design = np.column_stack([points[:, :2] - middle[:2], np.ones(len(points))])

    def misses(plane: Floats) -> Floats:
        return np.asarray(design @ plane - points[:, 2])

    # A few objects, or those of one lane, do not show a slope.
    if len(np.unique(np.rint(points[:, :2]), axis=0)) >= 6 and spread[-1] > 2:
        plane = least_squares(misses, plane, loss="soft_l1", f_scale=_BOTTOM_M).x
    if np.median(np.abs(misses(plane))) > 2 * _BOTTOM_M or np.hypot(*plane[:2]) > 0.3:
        return None
    return float(plane[0]), float(plane[1]), float(plane[2] - plane[:2] @ middle[:2])
