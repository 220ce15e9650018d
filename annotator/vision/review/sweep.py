"""The sweep: the doubtful seconds of tracks, played one after another. It shows cheap errors sooner than cards do."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotator.vision.review.context import ReviewContext
from annotator.vision.review.doubts import Doubt, Question
from annotator.vision.review.ranking import Ranked, expected_errors_s

# A clip shows this much on either side of its moment, and so also settles the doubts that are a little nearer.
_AROUND_S, _SETTLES_S = 1.0, 0.6
LEAST_SWEPT_S = 0.01


@dataclass(eq=False)
class Clip:
    person: int
    first: int
    last: int
    # The gravest of the doubts that it settles, and the person-seconds that they are together expected to correct.
    doubt: Doubt
    gain_s: float


def sweep_of(context: ReviewContext, queue: Sequence[Ranked]) -> list[Clip]:
    """The most valuable first, as long as a clip shows more errors than the same time of plain watching would."""
    instants, clips = context.instants, defaultdict[int, dict[float, Clip]](dict)
    for ranked in (each for each in queue if each.doubt.is_watchable):
        person, frame = _moment(context, ranked.doubt)
        time, own = float(instants.times_of(np.array([frame]))[0]), clips[person]
        if (nearest := min(own, key=lambda each: abs(each - time), default=None)) is None or abs(
            nearest - time
        ) > _SETTLES_S:
            shown = instants.frame[np.abs(instants.time - time) <= max(_AROUND_S, context.step_s) + 1e-6]
            own[time] = Clip(person, int(shown[0]), int(shown[-1]), ranked.doubt, ranked.gain_s)
        else:
            own[nearest].gain_s += ranked.gain_s
    ordered = sorted((clip for own in clips.values() for clip in own.values()), key=lambda clip: -clip.gain_s)
    gains = np.array([clip.gain_s for clip in ordered])
    left = expected_errors_s(queue) * (1 - gains.cumsum() / gains.sum()) / max(len(context.labels) * context.step_s, 1)
    return ordered[: np.logical_and.accumulate(gains >= 2 * _AROUND_S * left).sum()]


def _moment(context: ReviewContext, doubt: Doubt) -> tuple[int, int]:
    """Whom to watch, and at which frame."""
    subject, beside = doubt.subjects[0], doubt.context
    if beside is not None and doubt.question in (Question.TRIM, Question.GOES_ON):
        # Where the track ends today.
        track, is_last = subject if doubt.question is Question.TRIM else beside, subject.frame[0] > beside.frame[0]
        return int(track.id[0]), int(track.frame[-1 if is_last else 0])
    if doubt.question is Question.JOIN:
        return int(subject.id[0]), int(subject.frame[-1])
    return min(doubt.people, key=context.seconds_of), doubt.frame
