"""Boxes with the tracks that they belong to: what cameras and clocks are refined from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera, scene_times
from calibration.table import Table


@dataclass(frozen=True, eq=False)
class TrackedBoxes(Table):
    """A row a tracked box."""

    instant: Ints
    camera: Ints
    box: Annotated[Floats, 4]
    person: Ints
    # The same for the boxes of one person at one frame.
    group: Ints
    # The track at that frame.
    position: Annotated[Floats, 2]
    velocity: Annotated[Floats, 2]
    # When the picture was taken, on its camera's clock, and how long after its frame that is.
    taken_s: Floats
    lag_s: Floats
    left_out: Bools


def times_in_scene(cameras: Sequence[Camera], camera: Ints, taken_s: Floats) -> Floats:
    times = np.empty(len(camera))
    for index, each in enumerate(cameras):
        times[camera == index] = scene_times(each, taken_s[camera == index])
    return times
