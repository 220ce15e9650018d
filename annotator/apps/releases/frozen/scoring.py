"""A tracker's result against one split of a release."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from annotator.apps.releases.frozen import result_files
from annotator.apps.releases.frozen.contents import Recorded
from annotator.apps.releases.frozen.snapshot import PROPOSED, FrozenPart, Snapshot, windows_of
from annotator.data.tables import Tracks
from annotator.formats import tracks_csv
from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.vision.metrics import comparison
from annotator.vision.metrics.classes import ScoredClass
from annotator.vision.metrics.report import coverage, coverage_of, ground_figures, in_region
from calibration.errors import InputError

RADIUS_M = 1.0


def classes_in(sequences: Iterable[Recorded]) -> set[str]:
    return {person.label for sequence in sequences for person in sequence.people}


def score(snapshot: Snapshot, split: str, files: Mapping[str, Path], scored_class: str | None = None) -> dict[str, Any]:
    """`files` are tracks CSVs by their own names, one for each of the split's sequences.

    Only done frames count, and only the labelled region: elsewhere the truth is not known.
    """
    parts = snapshot.parts_of(split)
    if not any(len(part.done) for part in parts):
        raise InputError(f"no frame of {split} was marked done, so there is no complete truth to score against")
    in_truth = classes_in(part.sequence.about for part in parts)
    chosen = ScoredClass.choose(scored_class, in_truth, snapshot.contents.is_person)
    frames, ignored, covered, proposed = list[comparison.FrameComparison](), 0, 0, 0
    for index, (part, name) in enumerate(zip(parts, result_files.paired(snapshot, split, list(files)), strict=True)):
        try:
            found = tracks_csv.read(files[name])
            scored = _scored(part, found.tracks, files[name])
        except InputError as error:
            raise InputError(str(error).replace(str(files[name]), name)) from None
        ignored += len(found.tracks) - len(scored)
        scored = chosen.keep("tracked", scored)
        # Ids belong to a sequence.
        shift = index * (MAX_WHOLE_NUMBER + 1)
        for instants in windows_of(part.done):
            truth = chosen.keep("labels", _inside(part, part.sequence.rows(instants).tracks))
            covered += coverage(np.unique(truth.frame), found.tracks.frame)["frames_covered"]
            everyone = part.sequence.everyone(instants)
            proposed += len(_inside(part, everyone[everyone.state == PROPOSED].tracks))
            start, stop = np.searchsorted(scored.frame, [instants.frame[0], instants.frame[-1] + 1])
            ours, theirs = (replace(each, id=each.id + shift) for each in (truth, scored[start:stop]))
            frames += comparison.on_the_ground(ours, theirs, instants.frame, RADIUS_M)
    if not (with_truth := sum(len(frame.truth) > 0 for frame in frames)):
        raise InputError(f"the done frames of {split} have no {chosen.name} in the labelled region to score against")
    report = ground_figures(frames, RADIUS_M) | chosen.report() | coverage_of(covered, with_truth)
    return report | {"frames": len(frames), "ignored": ignored, "proposed_cuboids": proposed}


def _inside(part: FrozenPart, tracks: Tracks) -> Tracks:
    return in_region(part.sequence.region, tracks)


def _scored(part: FrozenPart, found: Tracks, path: Path) -> Tracks:
    """In frame order. A result with nothing to score is refused, unless the part has no labels either."""
    if not len(part.done):
        return found[:0]
    if not part.about.cuboids:
        return _inside(part, found[np.isin(found.frame, part.done.frame)]).in_frame_order()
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
