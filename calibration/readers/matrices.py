"""One camera from its entries: the lens, the size and the pose, in whichever of their forms the file has them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import rq
from scipy.spatial import transform

from calibration.arrays import Floats
from calibration.errors import OpenQuestion
from calibration.readers.entries import Entry
from calibration.readers.keys import TO_CAMERA, TO_WORLD, plain
from calibration.readers.stated import Pose, inverse
from calibration.readers.values import Intrinsic, Numbers, Rotation, Vector, intrinsic, unknown_model

QUATERNION_ORDERS = ("wxyz", "xyzw")
_ORDINARY = ("opencv", "pinhole", "plumb_bob", "rational_polynomial", "radtan", "brown", "brown_conrady", "none")
_FISHEYE = ("fisheye", "opencv_fisheye", "equidistant", "equi", "kannala_brandt", "kb4")
_MODELS = dict.fromkeys(_ORDINARY, "opencv") | dict.fromkeys(_FISHEYE, "fisheye")
# A `model` may also be the maker's name for the camera, so only these are taken for lenses that we lack.
_OTHER_MODELS = re.compile("omni.*|ds|doublesphere|e?ucm|mei|fov|ftheta|scaramuzza|spherical|equirect.*|.*thinprism.*")
_ORDINARY_COEFFICIENTS = ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")


class Posed(NamedTuple):
    pose: Pose
    other_way: Pose
    # Neither the keys nor a firm habit say which way the pose leads.
    unsure: bool = False


def is_rotation(matrix: Floats) -> bool:
    return bool(np.abs(matrix).max() < 1.01 and np.allclose(matrix @ matrix.T, np.eye(3), atol=2e-3))


def is_intrinsic(matrix: Floats) -> bool:
    is_upper = matrix[2].tolist() == [0, 0, 1] and matrix[1, 0] == 0
    return bool(is_upper and min(*matrix.diagonal()[:2], *matrix[:2, 2]) > 10)


def three_rows(numbers: Floats) -> Floats:
    """Of a 3 x 4 or 4 x 4 matrix. A last column of 0, 0, 0, 1 shows that it was written column by column."""
    matrix = numbers.T if numbers.shape == (4, 3) else numbers.reshape(-1, 4)
    by_columns = len(matrix) == 4 and matrix[3, :3].any() and not matrix[:3, 3].any()
    return (matrix.T if by_columns else matrix)[:3]


def is_rectified(entry: Entry) -> bool:
    """A 3 x 4 matrix that projects from a camera's own frame, as ROS's does, and so holds no pose in a world."""
    return (
        entry.numbers is not None and entry.count in (12, 16) and three_rows(entry.numbers)[2].tolist() == [0, 0, 1, 0]
    )


def _matrix_of(entry: Entry, what: str) -> Floats:
    numbers = entry.read(Numbers)
    if len(numbers) not in (12, 16):
        raise entry.error(f"{entry.label} holds {len(numbers)} numbers, but {what} is 3 x 4 or 4 x 4")
    assert entry.numbers is not None
    return three_rows(entry.numbers)


def _decomposed(entry: Entry) -> tuple[Floats, Pose]:
    """K, R and t of a projection that is known only up to its scale and sign."""
    projection = _matrix_of(entry, "a projection matrix")
    if np.linalg.matrix_rank(projection[:, :3]) < 3:
        raise entry.error("this is not a camera's 3 x 4 projection matrix")
    projection = projection * np.sign(np.linalg.det(projection[:, :3]))
    matrix, rotation = rq(projection[:, :3])
    signs = np.sign(np.diag(matrix))
    matrix, rotation = np.triu(matrix * signs), signs[:, None] * rotation
    return matrix / matrix[2, 2], (rotation, np.linalg.solve(matrix, projection[:, 3]))


@dataclass(frozen=True)
class Matrices:
    name: str
    # By role.
    own: Mapping[str, Entry]
    # The user's answer.
    quaternion: str | None = None

    def _numbers(self, *roles: str) -> list[float] | None:
        if not all(role in self.own for role in roles):
            return None
        return [number for role in roles for number in self.own[role].read(Numbers)]

    @property
    def is_transposed(self) -> bool:
        """As MATLAB has it, and whatever stores a matrix column by column."""
        entry = self.own.get("K")
        return bool(
            entry and entry.numbers is not None and entry.count == 9 and is_intrinsic(entry.numbers.reshape(3, 3).T)
        )

    @property
    def _projection(self) -> Entry | None:
        """Where nothing else gives the lens and the pose."""
        entry, stated = self.own.get("P"), self.own.keys()
        is_needed = not ({"K", "fx", "focal"} & stated and {"t", "tx", "centre", "pose"} & stated)
        return entry if entry and is_needed and not is_rectified(entry) else None

    def camera_matrix(self) -> Any:
        if self._projection:
            return _decomposed(self._projection)[0]
        if entry := self.own.get("K"):
            numbers = entry.read(Numbers) if entry.count in (4, 9) else []
            if numbers and 0 < numbers[2] < 1 and 0 < numbers[0] < 10:
                raise entry.error(f"{entry.label} is in fractions of the picture, but must be in pixels")
            if entry.count == 4:
                return entry.read(Intrinsic, np.array(intrinsic(*entry.read(Numbers))))
            return entry.read(Intrinsic, np.reshape(entry.read(Numbers), (3, 3)).T if self.is_transposed else None)
        focal = self._numbers("fx", "fy") or self._numbers("fx") or self._numbers("focal")
        if focal and (middle := self._numbers("cx", "cy") or self._numbers("principal")):
            entry = self.own.get("fx") or self.own["focal"]
            if 0 < focal[0] < max(middle[0] / 10, 10):
                raise entry.error(f"{entry.label} is {focal[0]:g}, but a focal length must be in pixels")
            matrix = intrinsic(focal[0], focal[-1], *middle)
            matrix[1] = (self._numbers("skew") or [0])[0]
            return entry.read(Intrinsic, np.array(matrix))
        entry = self.own.get("P")
        return entry and entry.read(Intrinsic, _matrix_of(entry, "a projection matrix")[:, :3])

    def model(self) -> str | None:
        found = set()
        for entry in filter(None, map(self.own.get, ("model", "kind"))):
            name = plain(entry.value)
            if model := next((model for own, model in _MODELS.items() if plain(own) == name), None):
                found.add(model)
            elif entry.role == "model" or _OTHER_MODELS.fullmatch(name):
                raise entry.error(unknown_model(entry.value, _MODELS))
        if flag := self.own.get("fisheye"):
            found.add("fisheye" if plain(flag.value) in ("true", "1", "10", "yes") else "opencv")
        # Only a fisheye has k1 to k4 and nothing else.
        if not found and self.own.keys() & set(_ORDINARY_COEFFICIENTS) == {"k1", "k2", "k3", "k4"}:
            return "fisheye"
        is_ordinary = "opencv" in found or {"p1", "tangential", "radial"} & self.own.keys()
        return "fisheye" if "fisheye" in found else "opencv" if is_ordinary else None

    def distortion(self) -> list[float] | None:
        if (dist := self._numbers("dist")) is not None:
            # The last two tilt the sensor, and OpenCV writes them as zeros unless asked to fit them.
            return dist[:12] if len(dist) == 14 and not any(dist[12:]) else dist
        parts = {role: (self._numbers(role) or [0])[0] for role in _ORDINARY_COEFFICIENTS if role in self.own}
        parts |= zip(("k1", "k2", "k3"), self._numbers("radial") or (), strict=False)
        parts |= zip(("p1", "p2"), self._numbers("tangential") or (), strict=False)
        if not parts:
            return None
        if self.model() == "fisheye":
            return [parts.get(role, 0) for role in ("k1", "k2", "k3", "k4")]
        dist = [parts.get(role, 0) for role in _ORDINARY_COEFFICIENTS]
        return dist if any(dist[5:]) else dist[:5]

    def size(self, matrix: Any) -> list[float] | list[None]:
        if size := self._numbers("width", "height"):
            return size
        if not (size := self._numbers("size")):
            return [None, None]
        if len(size) != 2:
            raise self.own["size"].error("a picture's size is a width and a height")
        # NumPy and MATLAB put the height first, and the principal point shows whether this file does.
        as_stated, swapped = (np.abs(np.array(matrix)[:2, 2] * 2 - each).max() for each in (size, size[::-1]))
        return size[::-1] if swapped < as_stated / 3 and swapped < max(size) / 10 else size

    def _rotation(self) -> Floats | None:
        entry, order = self.own.get("R"), None
        if not entry and self._numbers("qx", "qy", "qz", "qw"):
            entry, order, numbers = self.own["qw"], "xyzw", self._numbers("qx", "qy", "qz", "qw")
        elif entry and entry.count == 4:
            key, numbers = plain(entry.label).replace("qvec", "wxyz"), entry.read(Numbers)
            order = entry.order or next((each for each in QUATERNION_ORDERS if each in key), self.quaternion)
            if not order:
                cause = f"{entry.label} is a quaternion, and the file does not say whether w comes first or last"
                raise OpenQuestion(cause, "quaternion", QUATERNION_ORDERS, entry.document.path)
        elif entry and re.search("euler|rpy|ypr|angles", plain(entry.label)):
            raise entry.error(f"{entry.label} holds Euler angles, which have too many conventions; give a matrix")
        elif entry:
            rotation = np.array(entry.read(Rotation))
            return rotation.T if self.is_transposed and entry.count == 9 else rotation
        else:
            return None
        if abs(np.linalg.norm(quaternion := np.array(numbers)) - 1) > 0.01:
            raise entry.error(f"the quaternion of camera {self.name} does not have a length of 1")
        return np.asarray(transform.Rotation.from_quat(np.roll(quaternion, -(order == "wxyz"))).as_matrix())

    @staticmethod
    def direction(entry: Entry) -> bool | None:
        """Whether its keys or its file's name say that it leads from the camera to the world."""
        for key in map(plain, (entry.label, *reversed(entry.keys), entry.document.path.stem)):
            if match := re.search(f"({TO_WORLD})|{TO_CAMERA}", key):
                return bool(match[1])
        return None

    def pose(self) -> Posed | None:
        own = self.own
        if self._projection:
            pose = _decomposed(self._projection)[1]
            return Posed(pose, inverse(pose))
        shift = own["t"].read(Vector) if "t" in own else self._numbers("tx", "ty", "tz")
        has_rotation = bool({"R", "qw"} & own.keys())
        if "pose" in own and not (shift and has_rotation):
            entry, matrix = own["pose"], _matrix_of(own["pose"], "a pose")
            pose = np.array(entry.read(Rotation, matrix[:, :3])), matrix[:, 3]
            usually_to_world = "pose" in plain(entry.label)
            unsure = "extri" not in plain(entry.label)
        elif (shift or "centre" in own) and (rotation := self._rotation()) is not None:
            entry = own.get("R") or own["qw"]
            if not shift:
                centre = np.array(own["centre"].read(Vector))
                pose, other = (rotation, -rotation @ centre), (rotation.T, -rotation.T @ centre)
                to_world = self.direction(entry)
                flip = entry.count in (1, 4) if to_world is None else to_world
                return Posed(other if flip else pose, pose if flip else other, to_world is None)
            pose, usually_to_world, unsure = (rotation, np.array(shift)), False, False
        else:
            return None
        to_world = self.direction(entry)
        flip = usually_to_world if to_world is None else to_world
        other = inverse(pose)
        return Posed(other if flip else pose, pose if flip else other, unsure and to_world is None)

    def windowed(self, matrix: Any, window: Mapping[str, Entry]) -> dict[str, Any]:
        """ROS calibrates the whole sensor, and its `roi` is the part that the pictures show."""
        keys = ("x_offset", "y_offset", "width", "height")
        if not window.keys() >= set(keys):
            return {}
        left, top, width, height = (window[key].read(Numbers)[0] for key in keys)
        shifted = np.array(matrix) - [[0, 0, left], [0, 0, top], [0, 0, 0]]
        return {"K": shifted, "width": width, "height": height} if width and height else {}
