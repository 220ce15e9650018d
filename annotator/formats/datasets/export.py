"""One part of a release on its way into a format: its labels, its cameras and its pictures."""

from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from annotator.data.tables import Instants
from annotator.formats import scene_folder
from annotator.formats.dataset import BOX_SOURCES, Dataset, Part, Rows
from annotator.formats.datasets import layout, optics
from annotator.formats.tracks_csv import DONE_FRAMES, LEFT_OUT
from annotator.formats.views import View, view_of
from calibration.arrays import Ints, Picture
from calibration.camera import ground_of
from calibration.readers import cameras_json

# A bare list of cameras, so that importing the folder again does not find a second calibration.
RECORDED = "true_lenses.json"
BOX_SOURCES_FILE = "box_sources.txt"


class ExportedFrame(NamedTuple):
    number: int
    # Among the part's frames, from 0.
    place: int
    time: float
    done: bool
    # Into the chunk's rows.
    rows: slice


class PartExport:
    def __init__(self, dataset: Dataset, part: Part, holds: optics.Holds = optics.any_lens) -> None:
        self.dataset, self.part, self.source, self._holds = dataset, part, part.source, holds
        self.labelled = dataset.answers == (part.split in dataset.withheld)
        self.tight = part.source.corrections is not None
        self.cameras = optics.cameras_for(part.source, holds)
        self.camera_names = layout.plain_names((camera.name for camera in self.cameras), "C")
        self.sequence_name = layout.sequence_name(dataset, part.source)
        # Where most formats put it.
        self.path = Path(part.split, self.sequence_name if len(dataset.sources) > 1 else "")
        # Those that `chunks` has given so far.
        self.ids = set[int]()
        self._maps: dict[int, tuple[cv2.typing.MatLike, cv2.typing.MatLike]] = {}

    def chunks(self, counted: bool = True) -> Iterator[tuple[Instants, Rows]]:
        """The labels to write, which are none where they are withheld. A writer goes through them once.

        They are `counted` as progress, unless the writer has slower work to count instead.
        """
        for instants, rows in self.dataset.scan(self.part):
            rows = rows if self.labelled else rows[:0]
            self.ids.update(rows.tracks.id.tolist())
            yield instants, rows
            if counted:
                self.dataset.advance(len(instants))

    def frames(self, instants: Instants, rows: Rows) -> Iterator[ExportedFrame]:
        """Those of a chunk, the empty ones too."""
        ends = np.searchsorted(rows.tracks.frame, instants.frame, side="right").tolist()
        columns = (instants.frame, self.part.places(instants.frame), instants.time, self.part.done(instants))
        return map(ExportedFrame, *(column.tolist() for column in columns), map(slice, [0, *ends[:-1]], ends))

    def views(self, rows: Rows) -> list[View]:
        corrections = self.source.corrections(self.part, rows) if self.source.corrections else None
        return [
            view_of(rows, index, camera, self.source.shows(index, rows.tracks.frame), corrections)
            for index, camera in enumerate(self.cameras)
        ]

    def append_box_sources(self, path: Path, sources: Ints) -> None:
        """Where boxes are tight and the format has no field for it: a line for each box of its file, in that order."""
        if self.tight:
            layout.append(path, "".join(f"{BOX_SOURCES[index]}\n" for index in sources.tolist()))

    def picture(self, camera: int, frame: int) -> Picture | None:
        """None where pictures were not asked for, or the camera has none of that frame."""
        if not self.source.pictures:
            return None
        self.dataset.advance(0)
        picture, recorded = self.source.pictures(camera, frame), self.source.cameras[camera]
        if picture is None or self._holds(recorded):
            return picture
        if camera not in self._maps:
            self._maps[camera] = optics.recorded_pixels(self.cameras[camera], recorded)
        return np.asarray(cv2.remap(picture, *self._maps[camera], cv2.INTER_LINEAR))

    def picture_or_black(self, camera: int, frame: int) -> Picture:
        """For formats that number pictures by their order, where a missing one would shift all that follow."""
        picture, size = self.picture(camera, frame), (self.cameras[camera].height, self.cameras[camera].width, 3)
        return np.zeros(size, np.uint8) if picture is None else picture

    def write_pictures(
        self, folder: Path, instants: Instants, name_of: Callable[[int, int], str], *, black: bool = False
    ) -> set[tuple[int, int]]:
        """Names are by camera index and frame. Returns the pairs that were wanted, and of which there is none."""
        missing = set()
        for key in product(range(len(self.cameras)), instants.frame.tolist()) if self.source.pictures else ():
            if (picture := self.picture_or_black(*key) if black else self.picture(*key)) is None:
                missing.add(key)
            else:
                layout.write_picture(picture, folder / name_of(*key))
        return missing

    def scene_picture(self, camera: int, frame: int) -> str:
        return layout.picture_path(self.cameras[camera].name, frame)

    def write_case(self, folder: Path) -> None:
        scene_folder.write_case(folder, self.source.fps, self.source.region, ground_of(self.source.cameras))

    def write_done_frames(self, folder: Path) -> None:
        layout.write_text(folder / DONE_FRAMES, layout.lines("%d\n", self.part.done_frames))

    def write_left_out(self, folder: Path) -> None:
        if len(self.part.left_out):
            layout.write_text(folder / LEFT_OUT, layout.lines("%d\n", self.part.left_out))

    def explain_lenses(self, folder: Path) -> list[str]:
        """Keeps the true lenses in the folder, if any was replaced, and returns what the user should know."""
        if not (replaced := [camera.name for camera in self.source.cameras if not self._holds(camera)]):
            return []
        layout.write_json(folder / RECORDED, cameras_json.to_records(self.source.cameras))
        remedy = "are undistorted to match" if self.source.pictures else "fit only once undistorted, as an export's are"
        return [
            f"The format cannot hold the lens of {', '.join(replaced)}, so the calibration and boxes are a pinhole's,"
            f" and the pictures {remedy}. The true lenses are in {RECORDED}."
        ]


def exports(dataset: Dataset, holds: optics.Holds = optics.any_lens, split: str | None = None) -> Iterator[PartExport]:
    """Of the parts that are written, or those of one split."""
    return (PartExport(dataset, part, holds) for part in dataset.written if split in (None, part.split))
