"""What every tracker needs of its input."""

from collections.abc import Sequence

import numpy as np

from annotator.data.columns import find
from annotator.data.tables import Detections, Instants
from calibration.arrays import Ints
from calibration.camera import Camera
from calibration.errors import InputError


def instant_of_each(cameras: Sequence[Camera], instants: Instants, detections: Detections) -> Ints:
    """Each box's index into `instants`, once it is clear that the three belong together."""
    if not cameras:
        raise InputError("tracking needs at least one camera")
    if not (np.isfinite(instants.time).all() and (np.diff(instants.time) > 0).all()):
        raise InputError("the frames' times must rise")
    if len(unknown := detections.camera[(detections.camera < 0) | (detections.camera >= len(cameras))]):
        raise InputError(f"a box belongs to camera {unknown[0]}, but there are only {len(cameras)}")
    instant = find(instants.frame, detections.frame)
    if (instant < 0).any():
        raise InputError(f"a box belongs to frame {detections.frame[instant < 0][0]}, which is not being tracked")
    return instant
