"""A tracker's result against one split of a release."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from annotator.apps.releases.frozen import result_files
from annotator.apps.releases.frozen.contents import Recorded
from annotator.apps.releases.frozen.snapshot import PROPOSED, FrozenPart, Snapshot, windows_of
from annotator.data.classes import PERSON, PERSON_CLASSES, usual_class
from annotator.data.tables import Tracks
from annotator.formats import tracks_csv
from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.formats.unknown_classes import ClassQuestion, KnownClasses, SettledClasses
from annotator.vision.metrics.classes import ScoredClass
from annotator.vision.metrics.comparison import OnTheGround
from annotator.vision.metrics.report import coverage_of, ground_figures, in_region
from calibration.arrays import Ints
from calibration.errors import InputError

RADIUS_M = 1.0


def classes_in(sequences: Iterable[Recorded]) -> set[str]:
    return {person.label for sequence in sequences for person in sequence.people}


@dataclass
class _Tally:
    """One class, over the sequences of a split."""

    chosen: ScoredClass
    compared: OnTheGround = field(default_factory=lambda: OnTheGround(RADIUS_M))
    covered: int = 0
    with_truth: int = 0

    def add(self, truth: Tracks, found: Tracks, frames: Ints, tracked: Ints) -> None:
        """`tracked` are the frames in which the result has a track of any class."""
        truth = self.chosen.keep("labels", truth)
        self.compared.add(truth, self.chosen.keep("tracked", found), frames)
        self.covered += len(np.intersect1d(truth.frame, tracked))
        self.with_truth += len(np.unique(truth.frame))

    def report(self) -> dict[str, Any]:
        figures = ground_figures(self.compared, stored=["truth"])
        return figures | self.chosen.report() | coverage_of(self.covered, self.with_truth)


def _known_in(snapshot: Snapshot) -> KnownClasses:
    """All names for people are scored as one class, so each of them is known if the release has people."""
    contents = snapshot.contents
    names = sorted(classes_in(contents.sequences)) or [PERSON]
    people = (PERSON, *(contents.person_classes or PERSON_CLASSES)) if any(map(contents.is_person, names)) else ()
    return KnownClasses([*map(usual_class, names)], {name: name for name in people}, "the release", can_add=False)


def score(
    snapshot: Snapshot,
    split: str,
    files: Mapping[str, Path],
    scored_class: str | None = None,
    classes: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """`files` are tracks CSVs by their own names, one for each of the split's sequences.

    Only done frames count, and only the labelled region: elsewhere the truth is not known. The figures are those of
    `scored_class`. Without one they are the first class's, and `by_class` has those of every class.
    """
    parts = snapshot.parts_of(split)
    if not any(len(part.done) for part in parts):
        raise InputError(f"no frame of {split} was marked done, so there is no complete truth to score against")
    in_truth = classes_in(part.sequence.about for part in parts)
    tallies = [_Tally(each) for each in ScoredClass.each(scored_class, in_truth, snapshot.contents.is_person)]
    frames, ignored, proposed = 0, 0, 0
    for index, (part, name) in enumerate(zip(parts, result_files.paired(snapshot, split, list(files)), strict=True)):
        try:
            found = tracks_csv.read(files[name], defaults=False)
            found = SettledClasses(_known_in(snapshot), classes or {}, found.tracks).labels(found)
            scored = _scored(part, found.tracks, files[name])
        except ClassQuestion:
            raise
        except InputError as error:
            raise InputError(str(error).replace(str(files[name]), name)) from None
        ignored += len(found.tracks) - len(scored)
        tracked = np.unique(found.tracks.frame)
        # Ids belong to a sequence.
        shift = index * (MAX_WHOLE_NUMBER + 1)
        for instants in windows_of(part.done):
            truth = _inside(part, part.sequence.rows(instants).tracks)
            everyone = part.sequence.everyone(instants)
            proposed += len(_inside(part, everyone[everyone.state == PROPOSED].tracks))
            start, stop = np.searchsorted(scored.frame, [instants.frame[0], instants.frame[-1] + 1])
            ours, theirs = (replace(each, id=each.id + shift) for each in (truth, scored[start:stop]))
            for tally in tallies:
                tally.add(ours, theirs, instants.frame, tracked)
            frames += len(instants)
    if not (reports := [tally.report() for tally in tallies if tally.with_truth]):
        lacking = " or ".join(tally.chosen.name for tally in tallies)
        raise InputError(f"the done frames of {split} have no {lacking} in the labelled region to score against")
    basis = {"frames": frames, "ignored": ignored, "proposed_cuboids": proposed}
    return reports[0] | basis | {"by_class": [] if scored_class else reports}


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
