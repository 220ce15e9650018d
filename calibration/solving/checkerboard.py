"""A lens from pictures of a checkerboard, by OpenCV."""

from collections.abc import Iterable
from typing import Literal

import cv2
import numpy as np

from calibration.arrays import Floats, Picture
from calibration.errors import InputError
from calibration.solving.marks import MeasuredLens

_LEAST_PICTURES = 6
_LEAST_TILT_DEG = 10
_WORST_RMS = 0.002


def lens_from_board(
    pictures: Iterable[Picture], squares: tuple[int, int], model: Literal["opencv", "fisheye"]
) -> tuple[MeasuredLens, int, float]:
    """The lens, the number of pictures that showed the board, and the error in pixels."""
    pattern, corners, size = (squares[0] - 1, squares[1] - 1), [], (0, 0)
    for picture in pictures:
        grey, size = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (picture.shape[1], picture.shape[0])
        found, points = cv2.findChessboardCorners(
            grey, pattern, flags=cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_FAST_CHECK
        )
        if found:
            # The window must not reach the next corner.
            reach = int(np.clip(np.linalg.norm(np.diff(points.reshape(-1, 2), axis=0), axis=1).min() / 3, 2, 11))
            stop = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 30, 0.01)
            corners.append(cv2.cornerSubPix(grey, points, (reach, reach), (-1, -1), stop).reshape(1, -1, 2))
    if len(corners) < _LEAST_PICTURES:
        cause = f"a board of {squares[0]} by {squares[1]} squares is whole and sharp in {len(corners)} of the pictures"
        raise InputError(f"{cause} tried, and it takes {_LEAST_PICTURES}. Count its squares again, or move it slower")
    board = np.zeros((1, pattern[0] * pattern[1], 3), np.float32)
    board[0, :, :2] = np.mgrid[: pattern[0], : pattern[1]].T.reshape(-1, 2)
    advice = "Film the board tilted to each side, and in every corner of the picture"
    try:
        rms, matrix, dist, turns = _calibrated([board] * len(corners), corners, size, model)
    except cv2.error:
        raise InputError(f"no {model} lens fits these pictures. {advice}") from None
    normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in turns])
    if np.abs(normals @ normals.T).min() > np.cos(np.radians(_LEAST_TILT_DEG)):
        raise InputError(f"the board always faces the same way, which leaves the focal length open. {advice}")
    if not rms < _WORST_RMS * max(size):
        raise InputError(f"the {model} model misses the board's corners by {rms:.1f} px. Try the other model")
    return MeasuredLens(model, matrix.tolist(), dist.ravel().tolist()), len(corners), rms


def _calibrated(
    boards: list[cv2.typing.MatLike], corners: list[cv2.typing.MatLike], size: tuple[int, int], model: str
) -> tuple[float, Floats, Floats, Floats]:
    if model == "fisheye":
        flags = cv2.CALIB_RECOMPUTE_EXTRINSIC | cv2.CALIB_FIX_SKEW | cv2.CALIB_FIX_K3 | cv2.CALIB_FIX_K4
        found = cv2.fisheye.calibrate(boards, corners, size, np.eye(3), np.zeros(4), flags=flags)
    else:
        found = cv2.calibrateCamera(boards, corners, size, np.eye(3), np.zeros(5), flags=cv2.CALIB_ZERO_TANGENT_DIST)
    return float(found[0]), np.asarray(found[1], float), np.asarray(found[2], float), np.asarray(found[3], float)
