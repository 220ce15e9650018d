"""The checked types that calibration files are made of. Each takes the spellings that those files use."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, FiniteFloat
from scipy.spatial import transform

from calibration.errors import InputError
from calibration.region import Corners, checked_corners

MAX_SIDE_PX = 16384
_LONGEST_ROW = 100
# Larger than any map coordinate in millimetres, and far from overflowing.
Number = Annotated[FiniteFloat, Field(ge=-1e12, le=1e12)]
Positive = Annotated[Number, Field(ge=1e-12)]


class Fields(BaseModel, coerce_numbers_to_str=True, str_strip_whitespace=True):
    """A part of a file."""


def _flat(value: Any) -> Any:
    """A list, rows, a column, or the {rows, cols, data} of OpenCV and ROS."""
    value = value.get("data", value) if isinstance(value, dict) else value
    if not isinstance(value, list | tuple) or len(value) > _LONGEST_ROW:
        return value
    return [number for row in value for number in (row if isinstance(row, list | tuple) else [row])]


def counted(count: int) -> BeforeValidator:
    def check(value: Any) -> Any:
        if isinstance(numbers := _flat(value), list) and len(numbers) != count:
            raise ValueError(f"it holds {len(numbers)} numbers, not {count}")
        return numbers

    return BeforeValidator(check)


def _three_rows(value: Any) -> Any:
    return [value[:3], value[3:6], value[6:]] if isinstance(value, list) else value


Numbers = Annotated[list[Number], BeforeValidator(_flat)]
Vector = Annotated[tuple[Number, Number, Number], counted(3)]
_Row = tuple[Number, Number, Number]
Matrix = Annotated[tuple[_Row, _Row, _Row], BeforeValidator(_three_rows), counted(9)]


def _intrinsic(matrix: Matrix) -> Matrix:
    if matrix[1][0] != 0 or matrix[2] != (0, 0, 1):
        raise ValueError("its rows must be [fx, skew, cx], [0, fy, cy], [0, 0, 1]; is it transposed, or empty?")
    if (focal := min(matrix[0][0], matrix[1][1])) <= 0:
        raise ValueError(f"a focal length is {focal:g}, but must be positive: this calibration has failed")
    return matrix


def _rotation(matrix: Matrix) -> Matrix:
    rotation = np.array(matrix)
    if not np.allclose(rotation @ rotation.T, np.eye(3), atol=2e-3):
        raise ValueError("this is not a rotation: its rows must be perpendicular unit vectors")
    if np.linalg.det(rotation) < 0:
        raise ValueError("this is a mirror, not a rotation: the world must be right-handed")
    return matrix


def _from_rodrigues(value: Any) -> Any:
    """Three numbers are an axis and its angle. Anything else is left to be checked as a matrix."""
    if isinstance(numbers := _flat(value), list) and len(numbers) == 3:
        try:
            vector = np.array(numbers, float)
        except TypeError:
            vector = np.full(3, np.nan)
        if not (np.abs(vector) < 7).all():
            raise ValueError("a rotation vector is three numbers, in radians")
        return transform.Rotation.from_rotvec(vector).as_matrix().tolist()
    return value


def _folder_name(name: str) -> str:
    if name in (".", "..") or not name.isprintable() or {"/", "\\"} & set(name):
        raise ValueError(
            "a camera's name is also its folder's, so it cannot be a dot or hold a slash or an invisible character"
        )
    return name


def _simple(corners: Corners) -> Corners:
    try:
        return checked_corners(corners)
    except InputError as error:
        raise ValueError(str(error)) from None


Outline = Annotated[tuple[tuple[Number, Number], ...], AfterValidator(_simple)]
Intrinsic = Annotated[Matrix, AfterValidator(_intrinsic)]
Rotation = Annotated[Matrix, AfterValidator(_rotation), BeforeValidator(_from_rodrigues)]
Side = Annotated[int, Field(gt=0, le=MAX_SIDE_PX)]
Name = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_folder_name)]
LensModel = Annotated[Literal["opencv", "fisheye"], BeforeValidator(lambda name: str(name).strip().lower())]


def intrinsic(fx: float, fy: float, cx: float, cy: float) -> list[float]:
    return [fx, 0, cx, 0, fy, cy, 0, 0, 1]


def unknown_model(name: object, known: Iterable[str]) -> str:
    return f"the lens model {str(name)[:40]} cannot be used; calibrate with one of {', '.join(known)}"
