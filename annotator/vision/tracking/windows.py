"""Tracking a long recording in overlapping windows, so that the tracker's memory does not grow with its length."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from annotator.data.columns import find
from annotator.data.tables import Detections, Instants
from annotator.vision.progress import Progress, portions, silent
from annotator.vision.tracking.association.candidates import Candidates
from annotator.vision.tracking.constraints import Constraints
from annotator.vision.tracking.graph.appearance import Appearance
from annotator.vision.tracking.inputs import instant_of_each
from annotator.vision.tracking.joining import Span, joined
from annotator.vision.tracking.offline import OfflineTracker, Solution
from calibration.camera import Camera

# Those that a window decides. It also sees its overlaps.
BOXES_A_WINDOW = 60_000
# On each side. It is more than the longest gap that a link bridges, on a slow camera too.
OVERLAP_S, _OVERLAP_FRAMES = 10.0, 5
_LEAST_OVERLAPS_A_WINDOW = 3


@dataclass(frozen=True, eq=False)
class Window:
    """Everything that one call of the tracker needs. All rows are those of these detections."""

    tracker: OfflineTracker
    cameras: Sequence[Camera]
    instants: Instants
    detections: Detections
    appearance: Appearance | None
    constraints: Constraints = field(default_factory=Constraints)

    def solve(self, progress: Progress) -> Solution:
        return self.tracker.solve(
            self.cameras, self.instants, self.detections, self.appearance, progress, self.constraints
        )

    def within(self, span: Span) -> "Window":
        rows, appearance = span.rows_of(self.detections), self.appearance
        if appearance:
            own = find(rows, appearance.rows)
            appearance = replace(appearance, rows=own[own >= 0], vectors=appearance.vectors[own >= 0])
        instants = self.instants.between(*span.seen)
        return replace(
            self,
            instants=instants,
            detections=self.detections[rows],
            appearance=appearance,
            constraints=self.constraints.among(rows),
        )


# Gives the solution within each span, in order. It need not hold them all at once.
Runner = Callable[[Window, Sequence[Span], Progress], Iterable[Solution]]


def one_by_one(whole: Window, spans: Sequence[Span], progress: Progress) -> Iterator[Solution]:
    for span, own in portions(progress, spans):
        yield whole.within(span).solve(own)


def solve_in_windows(
    whole: Window,
    progress: Progress = silent,
    runner: Runner = one_by_one,
    on_candidates: Callable[[Candidates], None] | None = None,
    most_windows: int | None = None,
) -> Solution:
    """A short recording is one window, which is solved here.

    The withheld candidates outweigh all the rest. If `on_candidates` takes them, in parts, the solution may keep only
    those at the ends of its tracks. With `most_windows`, only so many are tracked, spread over the recording.
    """
    spans = spans_of(whole.cameras, whole.instants, whole.detections)
    if len(spans) > 1:
        if most_windows and len(spans) > most_windows:
            spans = [spans[(2 * turn + 1) * len(spans) // (2 * most_windows)] for turn in range(most_windows)]
        return joined(whole.instants, whole.detections, spans, runner(whole, spans, progress), on_candidates)
    return handed_over(whole.solve(progress), on_candidates)


def handed_over(solution: Solution, on_candidates: Callable[[Candidates], None] | None) -> Solution:
    """One that was not cut into windows gives its candidates in one part."""
    if on_candidates:
        on_candidates(solution.candidates)
    return solution


def spans_of(cameras: Sequence[Camera], instants: Instants, detections: Detections) -> list[Span]:
    """They have about equally many boxes."""
    frames, times = instants.frame, instants.time
    boxes = np.cumsum(np.bincount(instant_of_each(cameras, instants, detections)))
    count = -(-len(detections) // BOXES_A_WINDOW)

    def is_long_enough(first: int, stop: int) -> bool:
        overlaps = min((times[stop - 1] - times[first]) / OVERLAP_S, (stop - first) / _OVERLAP_FRAMES)
        return bool(overlaps >= _LEAST_OVERLAPS_A_WINDOW)

    cuts = [0]
    for cut in np.searchsorted(boxes, np.arange(1, count) * len(detections) / count).tolist():
        if is_long_enough(cuts[-1], cut) and is_long_enough(cut, len(frames)):
            cuts.append(cut)
    spans = []
    for first, stop in pairwise([*cuts, len(frames)] if len(frames) else []):
        begin = min(int(np.searchsorted(times, times[first] - OVERLAP_S)), first - _OVERLAP_FRAMES)
        end = max(int(np.searchsorted(times, times[stop - 1] + OVERLAP_S, "right")), stop + _OVERLAP_FRAMES)
        seen = frames[max(begin, 0) : end]
        spans.append(Span((int(seen[0]), int(seen[-1])), (int(frames[first]), int(frames[stop - 1]))))
    return spans
