"""Doubts about where a cuboid is: stretches in which a track strays from its person and comes back."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from annotator.data.tables import Tracks
from annotator.vision.pairing import NOBODY
from annotator.vision.review.context import SAME_PLACE_M, ReviewContext
from annotator.vision.review.doubts import Doubt, Question
from calibration.arrays import Ints

_LONGEST_S = 10


def strays(context: ReviewContext) -> Iterator[Doubt]:
    for run in context.runs:
        yield from context.remembered(context.mark(run[0]), _strays_of, run)


def _strays_of(context: ReviewContext, run: Ints) -> list[Doubt]:
    spans = {*_off_the_tracklet(context, run), *_there_and_back(context, run)}
    doubts = (_doubt(context, a, b) for a, b in spans if context.time[b] - context.time[a] <= _LONGEST_S)
    return [doubt for doubt in doubts if doubt]


def _off_the_tracklet(context: ReviewContext, run: Ints) -> Iterator[tuple[int, int]]:
    """The rows on either side of each stretch that is not on the tracklet which they are both on."""
    last_on: dict[int, int] = {}
    for row, tracklet in zip(run.tolist(), context.tracklet[run].tolist(), strict=True):
        if tracklet != NOBODY and last_on.get(tracklet, row) < row - 1:
            yield last_on[tracklet], row
        last_on[tracklet] = row


def _there_and_back(context: ReviewContext, run: Ints) -> Iterator[tuple[int, int]]:
    """The rows on either side of two sudden moves that undo each other."""
    moves = np.diff(context.xy[run], axis=0)
    reach_m = SAME_PLACE_M + 2 * context.hurry[run[0]] * np.diff(context.time[run])
    sudden = np.flatnonzero(np.linalg.norm(moves, axis=1) > reach_m)
    for out, back in zip(sudden.tolist(), sudden[1:].tolist(), strict=False):
        if moves[out] @ moves[back] < 0:
            yield int(run[out]), int(run[back + 1])


def _doubt(context: ReviewContext, a: int, b: int) -> Doubt | None:
    own, ends = context.labels[a + 1 : b], np.array([a, b])
    better, on_states = _between(context, own, ends)
    error = np.linalg.norm(own.cuboids.position - better.cuboids.position, axis=1) / context.scale
    if error.max() < SAME_PLACE_M * 1.4:
        return None
    speed = (np.linalg.norm(np.diff(context.xy[a : b + 1], axis=0), axis=1) / np.diff(context.time[a : b + 1])).max()
    views = context.seen.views[a + 1 : b]
    features = {
        "error": float(np.log(error.mean() + 0.1)),
        "on steps": float(on_states),
        "speed": float(np.log(speed / context.hurry[a] + 1)),
        "no view": float((views < 1).mean()),
    }
    where = f"where the boxes put the {context.group.words.person}" if on_states else "its path"
    reason = f"It strays {error.max() * context.scale:.1f} m from {where}."
    frame, stake_s = int(own.frame[error.argmax()]), float((error > SAME_PLACE_M).sum()) * context.step_s
    glaring = speed > context.pace.fastest_m_s or (on_states and error.max() > 1)
    return Doubt(Question.FIT, (own,), frame, stake_s, features, reason, context=better, glaring=bool(glaring))


def _between(context: ReviewContext, own: Tracks, ends: Ints) -> tuple[Tracks, bool]:
    """The stretch on the tracklet that both ends are on, if that is whole, or else on a straight line."""
    first, last = context.state[ends].tolist()
    states = context.evidence.states[first + 1 : last]
    one_tracklet = context.tracklet[ends[0]] == context.tracklet[ends[1]] != NOBODY
    on_states = one_tracklet and np.array_equal(states.frame, own.frame)
    line = context.labels[ends].interpolated(context.instants, context.instants.at(own.frame), context.ground)
    position = (states if on_states else line).cuboids.position
    return replace(own, cuboids=replace(own.cuboids, position=position)), bool(on_states)
