"""multicam-gt's and SCOUT's `{K, R, T, dist}`: a file a camera, or one object keyed by camera. No picture size."""

from pathlib import Path

from natsort import natsorted
from pydantic import AliasChoices, Field

from calibration.readers.files import Mark, open_json
from calibration.readers.stated import StatedCamera, StatedRig, name_of_file, stated
from calibration.readers.values import Fields, Intrinsic, Numbers, Rotation, Vector

recognises_one = Mark((".json",), r'\A\s*\{[^{]*"K"\s*:\s*\[')
recognises_keyed = Mark((".json",), r'\A\s*\{\s*"[^"]*"\s*:\s*\{[^{]*"K"\s*:\s*\[')


class _Camera(Fields):
    K: Intrinsic
    # Null for pictures that are already undistorted.
    dist: Numbers | None
    R: Rotation
    T: Vector = Field(validation_alias=AliasChoices("T", "t"))

    def named(self, name: str, path: Path) -> StatedCamera:
        return stated(path, name, K=self.K, dist=self.dist or [], R=self.R, t=self.T)


def read_one(path: Path) -> StatedRig:
    return StatedRig([open_json(path).read(_Camera).named(name_of_file(path), path)], "m")


def read_keyed(path: Path) -> StatedRig:
    cameras = open_json(path).read(dict[str, _Camera])
    return StatedRig([cameras[name].named(name, path) for name in natsorted(cameras)], "m")
