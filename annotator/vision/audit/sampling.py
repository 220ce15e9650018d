"""An audit's sample. Every draw is uniform and independent, so the answers are binomial however the errors cluster."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from annotator.data.columns import expand_ranges
from annotator.data.spans import Spans
from annotator.data.tables import Instants, Tracks
from calibration.arrays import Ints

# A stretch goes so far along its track, each way.
REACH_S = 1.0


@dataclass(frozen=True, eq=False)
class TrackStretch:
    number: int
    # The drawn one.
    frame: int
    # The track's frames around it. They go across gaps, which is where two people get one number.
    frames: Ints
    # A second draw from the whole track, since few stretches hold the moment at which it changes person.
    other: int


class Sample:
    """Of the people in `spans` at these instants. A draw depends on its index, but not on numbers or states."""

    def __init__(self, seed: int, instants: Instants, spans: Spans) -> None:
        self._seed, self._instants, self._spans = seed, instants, spans
        self._until = np.cumsum(spans.crowd(instants))
        step_s = float(np.median(np.diff(instants.time))) if len(instants) > 1 else REACH_S
        self.reach = max(round(REACH_S / max(step_s, 1e-3)), 1)

    def stretch(self, index: int, people_at: Callable[[int], Tracks]) -> TrackStretch:
        random = np.random.default_rng([self._seed, 0, index])
        frame = int(self._instants.frame[np.searchsorted(self._until, random.integers(self._until[-1]), side="right")])
        people = people_at(frame)
        number = int(people.id[np.lexsort(people.cuboids.position.round(4).T)[random.integers(len(people))]])
        rows = expand_ranges(*self._spans[self._spans.id == number].edges(self._instants))[1]
        frames = self._instants.frame[np.sort(rows)]
        middle = int(np.searchsorted(frames, frame))
        around = frames[max(middle - self.reach, 0) : middle + self.reach + 1]
        return TrackStretch(number, frame, around, int(random.choice(frames)))

    def patch(self, index: int, patches: int) -> tuple[int, int]:
        """A frame, and which of so many patches."""
        random = np.random.default_rng([self._seed, 1, index])
        return int(random.choice(self._instants.frame)), int(random.integers(patches))
