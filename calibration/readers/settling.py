"""From what a calibration states to cameras in metres. What it leaves open is asked, never guessed."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from calibration.camera import AnyCamera
from calibration.errors import OpenQuestion
from calibration.lens import LENSES
from calibration.readers.stated import StatedCamera, StatedRig

METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001}
# The answer for poses in a world of no known scale or ground: keep the lenses, and place the cameras later.
UNKNOWN = "unknown"
UNITS = [*METRES_PER_UNIT, UNKNOWN]
# Outside these heights, the file is not in the unit that its format usually has.
_LOWEST_M, _HIGHEST_M = 0.2, 100.0


@dataclass(frozen=True)
class Settling:
    """A calibration, and the user's answers about it."""

    rig: StatedRig
    path: Path
    units: str | None = None
    # The lens model, where four coefficients could be either's.
    lens: str | None = None

    def camera(self, stated: StatedCamera, size: tuple[int, int] | None = None) -> AnyCamera:
        """`size` is that of the pictures that it was calibrated on, for a file that does not say."""
        known: dict[str, object] = {}
        if stated.t and self.units == UNKNOWN:
            known |= {"R": None, "t": None}
        elif stated.t:
            known["t"] = tuple(np.multiply(stated.t, METRES_PER_UNIT[self.units or self._usual_unit(stated)]))
        if stated.K and not stated.model:
            if not self.lens:
                cause = f"camera {stated.name} has four coefficients, which could be an ordinary lens's or a fisheye's"
                raise OpenQuestion(cause, "lens", list(LENSES), self.path)
            known["model"] = self.lens
        if not stated.width:
            if not size:
                cause = f"the calibration does not say at which picture size camera {stated.name} was calibrated"
                raise OpenQuestion(cause, "image_size", ["WIDTHxHEIGHT"], self.path)
            known |= {"width": size[0], "height": size[1]}
        return stated.model_copy(update=known).camera()

    def _usual_unit(self, stated: StatedCamera) -> str:
        if not self.rig.units:
            cause = "the calibration does not state its unit"
            if self.rig.reconstruction:
                cause = (
                    "a reconstruction has no unit or ground of its own, unless it was aligned with the floor at z = 0"
                )
            raise OpenQuestion(cause, "units", UNITS, self.path)
        height = abs(np.array(stated.R)[:, 2] @ np.array(stated.t)) * METRES_PER_UNIT[self.rig.units]
        if height > _HIGHEST_M or (self.rig.units != "m" and 0 < height < _LOWEST_M):
            cause = f"if the unit were {self.rig.units}, camera {stated.name} would stand at a height of"
            raise OpenQuestion(f"{cause} {height:.{0 if height > 1 else 3}f} m", "units", UNITS, self.path)
        return self.rig.units


def unused_lenses(rig: StatedRig) -> list[StatedCamera]:
    """Beside cameras that have a pose, one that has none was not part of this capture."""
    return [camera for camera in rig.cameras if not camera.R] if any(camera.R for camera in rig.cameras) else []
