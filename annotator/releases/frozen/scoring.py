"""A tracker's result against one split of a release."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from annotator.formats import tracks_csv
from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.formats.pairing import plain_name
from annotator.releases.frozen.snapshot import FrozenPart, Snapshot, windows_of
from annotator.tables import Tracks
from annotator.vision.metrics import comparison
from annotator.vision.metrics.report import figures
from calibration.errors import InputError

RADIUS_M = 1.0


def score(snapshot: Snapshot, split: str, files: Mapping[str, Path]) -> dict[str, Any]:
    """`files` are tracks CSVs by their own names, one for each of the split's sequences.

    Only done frames count, and only the labelled region: elsewhere the truth is not known.
    """
    parts = snapshot.parts_of(split)
    if not any(len(part.done) for part in parts):
        raise InputError(f"no frame of {split} was marked done, so there is no complete truth to score against")
    frames, ignored = list[comparison.Frame](), 0
    for index, (part, name) in enumerate(zip(parts, _paired(parts, list(files)), strict=True)):
        try:
            found = tracks_csv.read(files[name]).tracks
            scored = _scored(part, found, files[name])
        except InputError as error:
            raise InputError(str(error).replace(str(files[name]), name)) from None
        ignored += len(found) - len(scored)
        # Ids belong to a sequence.
        shift = index * (MAX_WHOLE_NUMBER + 1)
        for instants in windows_of(part.done):
            truth = _inside(part, part.sequence.rows(instants).tracks)
            start, stop = np.searchsorted(scored.frame, [instants.frame[0], instants.frame[-1] + 1])
            ours, theirs = (replace(each, id=each.id + shift) for each in (truth, scored[start:stop]))
            frames += comparison.on_the_ground(ours, theirs, instants.frame, RADIUS_M)
    if not any(len(frame.truth) for frame in frames):
        raise InputError(f"the done frames of {split} have nobody in the labelled region to score against")
    report = figures(frames, RADIUS_M)
    error_m = None if report["MOTP"] is None else round(RADIUS_M * (1 - report["MOTP"] / 100), 4)
    return report | {"mean_error_m": error_m, "frames": len(frames), "ignored": ignored}


def _paired(parts: Sequence[FrozenPart], names: list[str]) -> list[str]:
    if len(parts) == len(names) == 1:
        return names
    wanted, paired = [part.sequence.about.name for part in parts], []
    for sequence in wanted:
        # By the file's name or, as in an export, by one of its folders'.
        exact = [name for name in names if Path(name).stem == sequence]
        own = exact or [
            name for name in names if plain_name(sequence) in map(plain_name, Path(name).with_suffix("").parts)
        ]
        if len(own) != 1 or own[0] in paired:
            cause = f"{'several files are' if own else 'no file is'} named after {sequence}"
            raise InputError(f"{cause}; give one CSV for each of {', '.join(wanted)}, named after it")
        paired.append(own[0])
    return paired


def _inside(part: FrozenPart, tracks: Tracks) -> Tracks:
    region = part.sequence.region
    return tracks[region.contains(tracks.cuboids.position)] if region else tracks


def _scored(part: FrozenPart, found: Tracks, path: Path) -> Tracks:
    """In frame order."""
    if not len(part.done):
        return found[:0]
    if not len(found):
        raise InputError("the file has a header but no tracks", path)
    if not len(timely := found[np.isin(found.frame, part.done.frame)]):
        raise InputError(
            f"its frames run from {found.frame.min()} to {found.frame.max()}, and none is among those of"
            f" {part.about.split}, from {part.done.frame[0]} to {part.done.frame[-1]}; use the sequence's numbers",
            path,
        )
    if not len(inside := _inside(part, timely)):
        raise InputError("all of its positions lie outside the labelled region; are they in metres?", path)
    return inside.in_frame_order()
