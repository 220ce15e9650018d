"""What a user can say about an import. Each is an option of `import_sequence`, and a field on the import page."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import Literal

from calibration.readers.ground import GroundAnswers
from calibration.readers.stated import CalibrationAnswers
from calibration.reframing import Reframing
from calibration.region import Region

RECORDED: Literal["recorded"] = "recorded"
# For pictures that are turned for display: which way up they were when the camera was calibrated.
ORIENTATIONS = AS_STORED, AS_SHOWN = ("as-stored", "as-shown")
# What tells which 2D boxes show one object.
IDENTITIES = BY_ID, BY_CATEGORY, BY_POSITION = ("id", "category", "position")
MAX_STRIDE = 100_000


@dataclass(frozen=True)
class Answers:
    calibration: Path | None = None
    uncalibrated: bool = False
    units: str | None = None
    lens: str | None = None
    # These three are `CalibrationAnswers`.
    keys: Mapping[str, str] = field(default_factory=dict)
    quaternion: str | None = None
    invert_poses: bool = False
    image_size: tuple[int, int] | Literal["recorded"] | None = None
    fit: Reframing | None = None
    orientation: str | None = None
    # Where the camera and the frame or time are in the files' names: see `name_patterns`.
    pattern: str | None = None
    # The camera of each recording; the empty name leaves a recording uncalibrated.
    pair: Mapping[str, str] = field(default_factory=dict)
    # Recordings, and cameras that have none.
    leave_out: Collection[str] = ()
    fps: float | None = None
    stride: int = 1
    region: Region | None = None
    # A mesh, instead of the folder's own; the others are `GroundAnswers`, and go before those of `case.json`.
    ground: Path | None = None
    ground_units: str | None = None
    ground_up: str | None = None
    ground_below: float | None = None
    ground_level: float | None = None
    # Seconds, by camera.
    offset: Mapping[str, float] = field(default_factory=dict)
    # The camera whose pictures are the frames.
    reference: str | None = None
    labels: Path | None = None
    # Where the labels are 2D tracks: the files of the other cameras, and one of IDENTITIES.
    more_labels: Sequence[Path] = ()
    identity: str | None = None
    # Everyone is labelled in the frames that have labels.
    complete: bool = False
    detections: Sequence[Path] = ()
    # Whose boxes a file of one camera holds.
    camera: str | None = None
    # For files of boxes: what a table's columns hold, as `left=x,top=y`; the size of the pictures that they were drawn
    # on; and the number of a camera's first picture, where the frames count the pictures.
    columns: str | None = None
    box_size: tuple[int, int] | None = None
    first_frame: int | None = None
    # By a class that the project lacks: see `unknown_classes`.
    classes: Mapping[str, str] = field(default_factory=dict)
    # For a stored sequence: the camera whose video or pictures these files replace.
    replace: str | None = None

    def __post_init__(self) -> None:
        # A shell completes a name as macOS stores it, with each accent apart from its letter.
        nfc = partial(unicodedata.normalize, "NFC")
        composed = {
            "pair": {nfc(view): nfc(camera) for view, camera in self.pair.items()},
            "leave_out": [*map(nfc, self.leave_out)],
            "offset": {nfc(name): seconds for name, seconds in self.offset.items()},
            "reference": self.reference and nfc(self.reference),
            "camera": self.camera and nfc(self.camera),
        }
        for name, value in composed.items():
            object.__setattr__(self, name, value)

    @property
    def about_the_calibration(self) -> CalibrationAnswers:
        return CalibrationAnswers(self.keys, self.quaternion, self.invert_poses)

    def about_the_ground(self, otherwise: GroundAnswers) -> GroundAnswers:
        given = {field.name: getattr(self, f"ground_{field.name}") for field in fields(GroundAnswers)}
        return replace(otherwise, **{name: value for name, value in given.items() if value is not None})
