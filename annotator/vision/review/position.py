"""Doubts about where a cuboid is: stretches in which a track strays from its person and comes back."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from annotator.data.tables import Tracks
from annotator.vision.pairing import NOBODY
from annotator.vision.review.context import SAME_PLACE_M, Board
from annotator.vision.review.doubts import Doubt, Question
from annotator.vision.review.identity import FASTEST_M_S
from calibration.arrays import Ints

_LONGEST_S = 10


def strays(board: Board) -> Iterator[Doubt]:
    for run in board.runs:
        yield from board.remembered(board.mark(run[0]), _strays_of, run)


def _strays_of(board: Board, run: Ints) -> list[Doubt]:
    spans = {*_off_the_tracklet(board, run), *_there_and_back(board, run)}
    doubts = (_doubt(board, a, b) for a, b in spans if board.time[b] - board.time[a] <= _LONGEST_S)
    return [doubt for doubt in doubts if doubt]


def _off_the_tracklet(board: Board, run: Ints) -> Iterator[tuple[int, int]]:
    """The rows on either side of each stretch that is not on the tracklet which they are both on."""
    last_on: dict[int, int] = {}
    for row, tracklet in zip(run.tolist(), board.tracklet[run].tolist(), strict=True):
        if tracklet != NOBODY and last_on.get(tracklet, row) < row - 1:
            yield last_on[tracklet], row
        last_on[tracklet] = row


def _there_and_back(board: Board, run: Ints) -> Iterator[tuple[int, int]]:
    """The rows on either side of two sudden moves that undo each other."""
    moves = np.diff(board.xy[run], axis=0)
    sudden = np.flatnonzero(np.linalg.norm(moves, axis=1) > SAME_PLACE_M + 2 * np.diff(board.time[run]))
    for out, back in zip(sudden.tolist(), sudden[1:].tolist(), strict=False):
        if moves[out] @ moves[back] < 0:
            yield int(run[out]), int(run[back + 1])


def _doubt(board: Board, a: int, b: int) -> Doubt | None:
    own, ends = board.labels[a + 1 : b], np.array([a, b])
    better, on_steps = _between(board, own, ends)
    error = np.linalg.norm(own.cuboids.position - better.cuboids.position, axis=1)
    if error.max() < SAME_PLACE_M * 1.4:
        return None
    speed = (np.linalg.norm(np.diff(board.xy[a : b + 1], axis=0), axis=1) / np.diff(board.time[a : b + 1])).max()
    views = board.seen.views[a + 1 : b]
    features = {
        "error": float(np.log(error.mean() + 0.1)),
        "on steps": float(on_steps),
        "speed": float(np.log(speed + 1)),
        "no view": float((views < 1).mean()),
    }
    reason = f"It strays {error.max():.1f} m from " + ("where the boxes put the person." if on_steps else "its path.")
    frame, stake_s = int(own.frame[error.argmax()]), float((error > SAME_PLACE_M).sum()) * board.step_s
    glaring = speed > FASTEST_M_S or (on_steps and error.max() > 1)
    return Doubt(Question.FIT, (own,), frame, stake_s, features, reason, context=better, glaring=bool(glaring))


def _between(board: Board, own: Tracks, ends: Ints) -> tuple[Tracks, bool]:
    """The stretch on the tracklet that both ends are on, if that is whole, or else on a straight line."""
    first, last = board.step[ends].tolist()
    steps = board.evidence.steps[first + 1 : last]
    on_steps = board.tracklet[ends[0]] == board.tracklet[ends[1]] != NOBODY and np.array_equal(steps.frame, own.frame)
    line = board.labels.cuboids[ends].interpolated(board.time[ends], board.instants.times_of(own.frame), board.ground)
    position = (steps.cuboids if on_steps else line).position
    return replace(own, cuboids=replace(own.cuboids, position=position)), bool(on_steps)
