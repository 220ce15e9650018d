"""What every calibration reader gives: as much as the file states, in our conventions but the file's own unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, FiniteFloat, ValidationError, field_validator, model_validator

from calibration.arrays import Floats
from calibration.camera import AnyCamera, Camera, Drift, UnplacedCamera
from calibration.doubts import seem_inverted
from calibration.errors import InputError
from calibration.ignoring import MOST_AREAS
from calibration.lens import LENSES
from calibration.readers.files import describe
from calibration.readers.values import (
    Fields,
    Intrinsic,
    LensModel,
    Name,
    Number,
    Numbers,
    Outline,
    Rotation,
    Side,
    Vector,
)

MAX_OFFSET_S = 1e6
MOST_DRIFT_PAIRS = 10_000
_Offset = Annotated[FiniteFloat, Field(ge=-MAX_OFFSET_S, le=MAX_OFFSET_S)]
# R and t.
Pose = tuple[Floats, Floats]


def inverse(pose: Pose) -> Pose:
    return pose[0].T, -pose[0].T @ pose[1]


@dataclass(frozen=True)
class CalibrationAnswers:
    """What a user can say of how a calibration is written. Each is an option, and a field on the import page."""

    # The file's key for each role of `keys.NAMEABLE`.
    keys: Mapping[str, str] = field(default_factory=dict)
    quaternion: str | None = None
    invert_poses: bool = False


class StatedCamera(Fields):
    name: Name
    width: Side | None = None
    height: Side | None = None
    # None beside a K: there are four coefficients, which could be either model's.
    model: LensModel | None = None
    K: Intrinsic | None = None
    dist: Numbers = []
    R: Rotation | None = None
    t: Vector | None = None
    time_offset: _Offset = 0.0
    time_drift: Annotated[tuple[tuple[Number, _Offset], ...], Field(max_length=MOST_DRIFT_PAIRS)] = ()
    ignored: Annotated[tuple[Outline, ...], Field(max_length=MOST_AREAS)] = ()

    @field_validator("time_drift")
    @classmethod
    def _keeps_the_order(cls, drift: Drift) -> Drift:
        own, added = np.diff(np.reshape(drift, (-1, 2)), axis=0).T
        if (own <= 0).any() or (own + added <= 0).any():
            raise ValueError("its pairs are [own time, seconds added], and time must rise with and without those")
        return drift

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.R is None) != (self.t is None) or (self.R and not self.K):
            raise ValueError("a pose needs both R and t, and a K")
        if (self.width is None) != (self.height is None):
            raise ValueError("the picture's size needs both a width and a height")
        LENSES[self.model or "opencv"](self.dist)
        return self

    def camera(self) -> AnyCamera:
        """Once its size and lens model are known."""
        assert self.width
        assert self.height
        rest = (self.time_offset, self.time_drift, self.ignored)
        if self.K is None or self.model is None:
            return UnplacedCamera(self.name, self.width, self.height, None, None, *rest)
        optics = (self.name, self.width, self.height, LENSES[self.model](self.dist), np.array(self.K))
        if self.R is None:
            return UnplacedCamera(*optics, *rest)
        rotation, translation = np.array(self.R), np.array(self.t)
        # Rays use the transpose as the inverse, which a matrix typed to a few decimals is not.
        if not np.allclose(rotation @ rotation.T, np.eye(3), rtol=0, atol=1e-9):
            left, _, right = np.linalg.svd(rotation)
            # The camera stays where it stands: at map coordinates, the old t would move it by metres.
            rotation, translation = left @ right, left @ right @ np.linalg.solve(rotation, translation)
        return Camera(*optics, rotation, translation, *rest)


@dataclass(frozen=True)
class StatedRig:
    cameras: list[StatedCamera]
    # The unit of t, where the format has one.
    units: str | None = None
    # Every picture of a reconstruction is listed, and most are of no fixed camera.
    reconstruction: bool = False
    # The file's world was left-handed, and ours is its mirror image in y.
    mirrored: bool = False
    notes: list[str] = field(default_factory=list)
    # By camera, its pose if the file's numbers lead the other way. By default that is the inverse.
    other_way: Mapping[str, Pose] = field(default_factory=dict)
    # Files of its kind have their poses either way round.
    unsure_of_direction: bool = False
    # The ground is z = a x + b y + c, where the file shows that it is not z = 0.
    plane: tuple[float, float, float] | None = None

    @property
    def _poses(self) -> dict[str, Pose]:
        return {each.name: (np.array(each.R), np.array(each.t)) for each in self.cameras if each.R}

    def inverted(self) -> "StatedRig":
        poses = self._poses
        others = {name: self.other_way.get(name) or inverse(pose) for name, pose in poses.items()}
        changes = {name: {"R": tuple(map(tuple, turn)), "t": tuple(shift)} for name, (turn, shift) in others.items()}
        cameras = [each.model_copy(update=changes.get(each.name)) for each in self.cameras]
        return replace(self, cameras=cameras, other_way=poses)

    def seems_inverted(self, *, on_flat_ground: bool = True) -> bool:
        """`on_flat_ground` is whether the ground is z = 0."""
        poses, others = (list(rig._poses.values()) for rig in (self, self.inverted()))
        return not self.reconstruction and seem_inverted(poses, others, on_flat_ground and not self.plane)


def stated(path: Path, name: str, line: int | None = None, **fields: Any) -> StatedCamera:
    """Every reader ends here, so all share these checks. The lens is OpenCV's unless `model` says otherwise."""
    plain = {key: value.tolist() if isinstance(value, np.ndarray) else value for key, value in fields.items()}
    try:
        return StatedCamera.model_validate({"name": name, "model": "opencv", **plain})
    except ValidationError as error:
        raise InputError(f"camera {name[:100]}: {describe(error)}", path, line) from error


def name_of_file(path: Path) -> str:
    """For a file that holds one camera and does not name it. Where all have one name, their folders differ."""
    general = {"calibration", "calib", "camera_info", "camera", "intrinsics", "ost"}
    return path.absolute().parent.name if path.stem.lower() in general else path.stem


def names_of_pictures(paths: Sequence[str]) -> list[str]:
    """For a reconstruction's pictures: a folder's name if it holds only one, and otherwise the file's."""
    parts = [Path(path.replace("\\", "/")).with_suffix("").parts if path.strip("./\\") else ("",) for path in paths]
    folders = ["_".join(each[:-1]) for each in parts]
    return folders if all(folders) and len(set(folders)) == len(folders) else ["_".join(each) for each in parts]


def named_twice(names: Sequence[str]) -> str | None:
    seen: set[str] = set()
    for name in names:
        if name.casefold() in seen:
            return name
        seen.add(name.casefold())
    return None
