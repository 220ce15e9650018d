"""What every reader of 2D boxes gives, and the steps that they share: finding each box's picture, and scaling it."""

import re
import unicodedata
from array import array
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotator.data.classes import PERSON
from annotator.data.tables import Detections
from annotator.formats.named_pictures import pictures_named
from annotator.formats.scene import NO_PICTURE
from annotator.formats.target import Target
from annotator.wording import count_of
from calibration.arrays import Bools, Floats, Names
from calibration.errors import InputError, OpenQuestion
from calibration.table import Table

MAX_PIXELS = 1e6
# Of attributes and keys, in the order in which they are tried.
IDENTITY_KEYS = ("identity", "global_id", "person_id", "instance_id", "object_id", "reid", "pid", "track_id", "id")
# The size of the picture, for boxes that are given as fractions of it.
FRACTIONS = (1.0, 1.0)
_MOST_OUTSIDE, _SAME_SHAPE = 0.2, 0.01
# So many boxes, all in this much of the picture's width and height, suggest a smaller picture.
_MANY_BOXES, _CORNER = 200, 0.68
_SOME_BOXES = 10
Size = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Boxes(Table):
    # Numbered by picture, and with the file's own names of classes.
    detections: Detections
    # Empty where the file has none.
    identity: Names
    # The identity only counts the file's tracks, and means nothing in another camera.
    local: Bools


def identity_text(value: object) -> str:
    """Trackers write -1 or nothing for a box that is in no track, and pandas writes 7 as 7.0."""
    text = re.sub(r"\A0*(\d+?)(\.0*)?\Z", r"\1", str(value).strip())[:100]
    return "" if text.casefold() in ("-1", "-1.0", "none", "nan", "null", "__undefined__") else text


def identity_among(values: Mapping[str, object]) -> tuple[str, bool]:
    """From a box's attributes, and whether it is local: `track_id` is CVAT's own counter."""
    given = {re.sub(r"[\W_]", "", name.casefold()): value for name, value in values.items()}
    for key in IDENTITY_KEYS if given else ():
        if text := identity_text(given.get(key.replace("_", ""))):
            return text, key == "track_id"
    return "", False


def class_named(name: str) -> str:
    """As much of it as a class's name can hold."""
    return " ".join(re.findall(r"\w[\w./-]*", unicodedata.normalize("NFC", name)))[:50].strip()


class BoxList:
    """Gathers the boxes of one file, and checks them against the sequence."""

    def __init__(self, path: Path, target: Target, pictures: Sequence[Container[int]] | None = None) -> None:
        self.path, self.target, self._pictures = path, target, pictures or target.pictures
        self._values, self._labels, self._identities = array("d"), list[str](), list[str]()
        self._found, self._lacking = set[tuple[int, int]](), set[tuple[int, int]]()
        self._first_lacking: InputError | None = None
        self._left_out: dict[str, int] = {}

    def note(self, text: str) -> None:
        self.target.notes.append(f"{self.path.name}: {text}")

    def leave_out(self, why: str) -> None:
        self._left_out[why] = self._left_out.get(why, 0) + 1

    def named(self, names: Sequence[str], by_frame: bool = False) -> list[tuple[int, int]]:
        """The camera and the picture of each file's name. Our own exports name their pictures `by_frame`."""
        found: dict[tuple[int, int], str] = {}
        for name, (camera, number, _) in zip(names, pictures_named(self.target, names, self.path), strict=True):
            if camera is None or number is None:
                raise InputError(f"the sequence has no picture like {name[:200]}", self.path)
            picture = (camera, self.at_frame(camera, number) if by_frame else number)
            if picture in found:
                cause = (
                    f"{found[picture][:200]} and {name[:200]} are both frame {number} of {self.target.names[camera]}"
                )
                raise InputError(f"{cause}; put each camera's name in their paths, and keep one of each", self.path)
            found[picture] = name
        return list(found)

    def at_frame(self, camera: int, frame: int) -> int:
        """The number of the camera's picture of one of the sequence's frames."""
        playback = self.target.playback
        if frame not in playback.instants:
            return frame
        if (number := int(playback.numbers_at(camera, np.array([frame]))[0])) == NO_PICTURE:
            raise InputError(f"camera {self.target.names[camera]} has no frame {frame}", self.path)
        return number

    def counted(self, camera: int, place: int, key: Mapping[int, int] | None = None) -> int:
        """The number of a camera's picture at that place, from 0. Our exports' `key` gives the frame at each place."""
        playback = self.target.playback
        recording, numbers = playback.recordings[camera], playback.picture_numbers(camera)
        # A sequence that was made from the export's own pictures has their numbers, not the source's.
        if key and place in key and not (recording and len(numbers) == len(key)):
            return self.at_frame(camera, key[place])
        if not (len(numbers) and (recording or self.target.stride == 1)):
            return place
        return int(numbers[place] if place < len(numbers) else numbers[-1] + place - len(numbers) + 1)

    def has(self, camera: int, number: int) -> bool:
        return self._pictures is None or number in self._pictures[camera]

    def check(self, camera: int, number: int, frame: object, error: Callable[[str], InputError]) -> None:
        """Every box's picture must pass here. `frame` is what the file calls it."""
        if self.has(camera, number):
            self._found.add((camera, number))
        else:
            self._lacking.add((camera, number))
            cause = f"camera {self.target.names[camera]} has no frame {str(frame)[:100]}"
            self._first_lacking = self._first_lacking or error(cause)

    def add(
        self,
        picture: tuple[int, int],
        box: Sequence[float],
        score: float = 1.0,
        label: str = PERSON,
        identity: tuple[str, bool] = ("", False),
        size: Size | None = None,
    ) -> None:
        """`size` is that of the picture that the box was drawn on, if the file states it."""
        self._values.extend((*picture, *box, score, identity[1], *(size or (0, 0))))
        self._labels.append(label)
        self._identities.append(identity[0])

    def boxes(self) -> Boxes:
        table = np.array(self._values).reshape(-1, 10)
        table = table[kept := self._without_lacking(table[:, :2])]
        camera, frame, box = table[:, 0].astype(np.int64), table[:, 1].astype(np.int64), table[:, 2:6]
        if not (np.abs(box) <= MAX_PIXELS).all() or (box[:, 2:] < 0).any():
            raise InputError(f"a box has a negative size, or lies over {MAX_PIXELS:.0f} pixels away", self.path)
        for index in np.unique(camera).tolist():
            box[camera == index] = self._scaled(index, box[camera == index], table[camera == index, 8:])
        for why, count in self._left_out.items():
            self.note(f"left out {count_of(count, 'box', 'boxes')} ({why}).")
        detections = Detections(frame, camera, box, table[:, 6], np.array(self._labels, object)[kept])
        return Boxes(detections, np.array(self._identities, object)[kept], table[:, 7] > 0)

    def _without_lacking(self, pictures: Floats) -> Bools:
        """A few boxes past the pictures are a miscount. Many show that the sequence has a sample of the pictures."""
        if not self._first_lacking:
            return np.ones(len(pictures), bool)
        recordings = [self.target.playback.recordings[camera] for camera, _ in self._lacking]
        sampled = all(each and not each.video_timestamps for each in recordings)
        if not (sampled and len(self._lacking) > len(self._found) > 0):
            raise self._first_lacking
        kept = np.array([(camera, number) in self._found for camera, number in pictures.astype(int).tolist()], bool)
        self._left_out[f"in {len(self._lacking):,} pictures of frames that the sequence lacks"] = int((~kept).sum())
        return kept

    def _scaled(self, index: int, box: Floats, drawn_on: Floats) -> Floats:
        camera, given = self.target.playback.cameras[index], self.target.answers.box_size
        own, unstated = np.array([camera.width, camera.height], float), ~drawn_on.all(axis=1)
        if 0 < box[:, 2:].max() <= 1 and np.abs(box).max() < 2:
            if (drawn_on != FRACTIONS).any():
                self.note("no box is larger than 1, so the numbers were read as fractions of the picture.")
            drawn_on[:], unstated = FRACTIONS, unstated & False
        if not own.all():
            if not unstated.all():
                raise InputError("these boxes need the size of a sequence's pictures; give them in pixels", self.path)
            return box
        drawn_on[unstated] = given or own
        pictures = f"{camera.name}'s pictures are {camera.width}x{camera.height}"
        for size in map(tuple, np.unique(drawn_on[(drawn_on != own).any(axis=1)], axis=0).tolist()):
            if size == FRACTIONS:
                continue
            text = f"{size[0]:.0f}x{size[1]:.0f}"
            if size != given and abs(size[0] / size[1] * own[1] / own[0] - 1) > _SAME_SHAPE:
                cause = f"the boxes are for pictures of {text}, but {pictures}. They fit only if the picture was"
                raise OpenQuestion(f"{cause} stretched, and not cropped or padded", "box_size", [text], self.path)
            self.note(f"the boxes were scaled from {text}, because {pictures}.")
        box *= np.tile(own / drawn_on, 2)
        far = box[:, :2] + box[:, 2:]
        outside = ((box[:, :2] > own) | (far < 0)).any(axis=1)
        if outside.mean() > _MOST_OUTSIDE and not given:
            cause = f"{outside.sum():,} of {len(box):,} boxes lie outside the picture: {pictures}"
            if not unstated.any():
                raise InputError(cause, self.path)
            cause += (
                f", and the boxes reach {far[:, 0].max():.0f}x{far[:, 1].max():.0f}. Were they drawn at another size"
            )
            raise OpenQuestion(cause, "box_size", ["WxH"], self.path)
        cut_off = (far > own + box[:, 2:] * _MOST_OUTSIDE).any(axis=1)
        # A width does not follow the left edge as the right edge does.
        follows = len(box) >= _SOME_BOXES and np.std(box[:, 2] - box[:, 0]) < np.std(box[:, 2]) / 2
        if len(box) > 2 and (box[:, 2:] > box[:, :2]).all() and (cut_off.mean() > 0.5 or follows):
            cause = f"in {camera.name}, every box's width and height exceed its left and top"
            raise InputError(f"{cause}; are they the right and bottom? For a table, say so with --columns", self.path)
        if unstated.sum() >= _MANY_BOXES and not given and (far < own * _CORNER).all():
            self.note(
                f"all boxes are in the top left of {camera.name}. If they were drawn on smaller pictures,"
                " give the size of those (--box-size)."
            )
        return box
