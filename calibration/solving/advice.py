"""What a solved camera's marks leave open, and what to add."""

from collections.abc import Iterator

import cv2
import numpy as np

from calibration.arrays import Floats
from calibration.camera import Camera
from calibration.solving import optics
from calibration.solving.problem import Problem

_LEAST_COVER = 0.1


def fault_of(camera: Camera, wrong_share: float) -> str | None:
    """Why a camera that was found must not be used."""
    if wrong_share > 0.4:
        return "Too many of its points fit nothing. Check that each number is the same spot everywhere, and the lens."
    if camera.centre[2] <= 0:
        return "It comes out below the floor. Are x and y swapped? Seen from above, y is a left turn from x."
    return None


def advice_for(problem: Problem, index: int, camera: Camera, pose: Floats, lens: Floats) -> Iterator[str]:
    """`pose` and `lens` are the standard deviations of what was solved."""
    view = problem.views[index]
    if view.kept:
        return
    lines = [line.pixels for own, line in problem.lines if own == index]
    pixels = np.concatenate([problem.clicks.pixel[problem.clicks.view == index], *lines])
    cover = cv2.contourArea(cv2.convexHull(pixels.astype(np.float32))) / np.prod(view.size)
    if cover < _LEAST_COVER:
        yield f"Its marks cover {cover:.0%} of the picture, so the rest is a guess. Add some near its edges."
    if lens[optics.FOCAL] > 0.06:
        yield (
            f"Its focal length is only known to {min(lens[optics.FOCAL], 1):.0%}: a nearer camera with a wider lens "
            "would fit too. Add people, upright lines, or points above the floor."
        )
    elif (tilt := np.degrees(np.hypot(*pose[:2]))) > 2.5:
        yield f"Its tilt is only known to {tilt:.0f}\N{DEGREE SIGN}. Add people, or lines along and across the floor."
    elif (shift := np.linalg.norm(pose[3:])) > max(0.5, 0.15 * camera.centre[2]):
        yield f"Its position is only known to {shift:.1f} m. Add points both near it and far from it."
    if lens[optics.K1] > 0.1:
        yield "How much its lens bends is unknown. Mark long straight lines near the picture's edges."
