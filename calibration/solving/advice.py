"""What a solved camera's marks leave open, and what to add."""

from collections.abc import Iterator

import cv2
import numpy as np

from calibration.arrays import Floats
from calibration.camera import Camera
from calibration.solving import optics
from calibration.solving.problem import MarkedView, Problem

_LEAST_COVER = 0.1
# In logs. The marks pull fy / fx this far from its start only where that is wrong.
_MOST_STRETCH = 0.06
# Of digitised PAL and NTSC, of HDV and DVCPRO HD, and of recorders that keep every second column.
_SQUEEZED_SIZES = {(width, height) for width in (352, 704, 720, 960) for height in (240, 288, 480, 576)}
_SQUEEZED_SIZES |= {(1440, 1080), (1280, 1080), (960, 1080), (944, 1080), (640, 720), (1280, 1440), (1296, 1944)}


def fault_of(camera: Camera, wrong_share: float) -> str | None:
    """Why a camera that was found must not be used."""
    if wrong_share > 0.4:
        return (
            "Too many of its points fit nothing. Check that each number is the same spot everywhere, and check the "
            "lens and the pixel aspect ratio."
        )
    if camera.centre[2] <= 0:
        return "It comes out below the floor. Are x and y swapped? Seen from above, y is a left turn from x."
    return None


def advice_for(problem: Problem, index: int, camera: Camera, pose: Floats, lens: Floats) -> Iterator[str]:
    """`pose` and `lens` are the standard deviations of what was solved."""
    view = problem.views[index]
    if view.kept:
        return
    if not view.given:
        yield from _about_pixel_aspect(view, camera)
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


def _about_pixel_aspect(view: MarkedView, camera: Camera) -> Iterator[str]:
    """Points on the floor fit about as well with a wrong ratio, so the picture's size may be the only sign."""
    start, found = view.pixel_aspect or 1.0, camera.K[1, 1] / camera.K[0, 0]
    remedy = "If people look too thin or too wide in it, give its pixel aspect ratio."
    if view.pixel_aspect is None and view.size in _SQUEEZED_SIZES:
        yield f"Pictures of {camera.width}x{camera.height} often have pixels that are not square. {remedy}"
    elif abs(np.log(found / start)) > _MOST_STRETCH:
        yield f"Its marks pull fy / fx from {start:.2f} to {found:.2f}. {remedy}"
