"""For formats that count frames and people their own way: `frames.csv` and `ids.csv` lead back to ours."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotator.formats.dataset import Part, Source
from annotator.formats.datasets.layout import lines, write_text
from calibration.arrays import Ints

FRAMES, IDS = "frames.csv", "ids.csv"


@dataclass(frozen=True)
class Counting:
    # Starts the names of the columns that hold the format's numbers.
    prefix: str
    first_frame: int

    def frames(self, part: Part, frames: Ints | int) -> Ints:
        return np.asarray(np.searchsorted(part.instants.frame, frames) + self.first_frame)

    def write_frames(self, path: Path, part: Part) -> None:
        frame, time = part.instants.frame, part.instants.time
        rows = lines("%d,%d,%.6f,%d\n", self.frames(part, frame), frame, time, np.isin(frame, part.done_frames))
        write_text(path, f"{self.prefix}_frame,frame,time,done\n{rows}")

    def write_ids(self, path: Path, source: Source, ids: set[int]) -> None:
        rows = "".join(f"{number + id_shift(source)},{number}\n" for number in sorted(ids))
        write_text(path, f"{self.prefix}_id,id\n{rows}")


def id_shift(source: Source) -> int:
    """For formats whose ids are positive, or whose readers take 0 for nobody."""
    return int(0 in source.classes)
