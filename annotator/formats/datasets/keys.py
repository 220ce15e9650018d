"""For formats that count frames and people their own way: `frames.csv` and `ids.csv` lead back to ours."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from annotator.formats.csv_rows import CsvRows, header_mark
from annotator.formats.dataset import Part
from annotator.formats.datasets.layout import lines, write_text
from annotator.formats.labels import Labels
from annotator.formats.target import Target
from annotator.formats.tracks_csv import left_out_beside
from calibration.arrays import Ints
from calibration.errors import InputError

FRAMES, IDS = "frames.csv", "ids.csv"


@dataclass(frozen=True)
class Counting:
    # Starts the names of the columns that hold the format's numbers.
    prefix: str
    first_frame: int

    def frames(self, part: Part, frames: Ints | int) -> Ints:
        return part.places(frames) + self.first_frame

    def write_frames(self, path: Path, part: Part) -> None:
        frame, time = part.instants.frame, part.instants.time
        rows = lines("%d,%d,%.6f,%d\n", self.frames(part, frame), frame, time, part.done(part.instants))
        write_text(path, f"{self.prefix}_frame,frame,time,done\n{rows}")

    def write_ids(self, path: Path, ids: set[int], shift: int) -> None:
        rows = "".join(f"{number + shift},{number}\n" for number in sorted(ids))
        write_text(path, f"{self.prefix}_id,id\n{rows}")

    def restored(self, labels: Labels, path: Path, target: Target) -> Labels:
        """Labels with the format's numbers get ours: by the keys beside their file, or else by counting frames."""
        tracks = labels.tracks
        if ids := self._key(path.with_name(IDS), "id"):
            tracks = replace(tracks, id=_looked_up(ids, tracks.id, path.with_name(IDS)))
        key = self._key(path.with_name(FRAMES), "frame", "done")
        covered, done = labels.covered_frames, labels.done_frames
        if key:
            covered = np.array(sorted(key), np.int64)
            done = np.array([number for number in sorted(key) if key[number][1]], np.int64)
        # A sequence that was made from the export's own videos has their numbers, not the source's.
        filmed = any(
            each and each.video_timestamps and len(each.numbers) == len(key) for each in target.playback.recordings
        )
        columns = (tracks.frame, covered, done)
        if key and not filmed:
            frame, covered, done = (_looked_up(key, numbers, path.with_name(FRAMES)) for numbers in columns)
            covered = np.union1d(covered, left_out_beside(path))
        else:
            frame, covered, done = (target.frames_at(numbers - self.first_frame, path) for numbers in columns)
        return replace(
            labels, tracks=replace(tracks, frame=frame), covered_frames=np.sort(covered), done_frames=np.sort(done)
        )

    def frames_by_place(self, path: Path) -> dict[int, int]:
        """Our frame at each of the export's places, from 0. Empty where the file is not one of ours."""
        return {number - self.first_frame: frame for number, (frame,) in self._key(path, "frame").items()}

    def ids(self, path: Path) -> dict[int, int]:
        return {number: ours for number, (ours,) in self._key(path, "id").items()}

    def _key(self, path: Path, *columns: str) -> dict[int, list[int]]:
        """Empty where the file is not one of ours."""
        theirs, key, ours = f"{self.prefix}_{columns[0]}", dict[int, list[int]](), set[int]()
        for row in CsvRows(path, [theirs, *columns]) if header_mark(theirs)(path) else ():
            number, values = row.whole_number(theirs), [row.whole_number(name) for name in columns]
            if number in key or values[0] in ours:
                raise row.error(f"an earlier row has the same {theirs} or {columns[0]}")
            key[number] = values
            ours.add(values[0])
        return key


def _looked_up(key: dict[int, list[int]], numbers: Ints, path: Path) -> Ints:
    try:
        return np.array([key[number][0] for number in numbers.tolist()], np.int64)
    except KeyError as error:
        raise InputError(f"it has no row for {error}; move it away if it is not these labels' own", path) from None
