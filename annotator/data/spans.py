"""Segments without their keyframes, which is enough to count positions."""

from dataclasses import dataclass

import numpy as np

from annotator.data.tables import Instants
from calibration.arrays import Ints
from calibration.table import Table


@dataclass(frozen=True, eq=False)
class Spans(Table):
    """A row a segment."""

    id: Ints
    first: Ints
    last: Ints
    state: Ints

    def edges(self, instants: Instants) -> tuple[Ints, Ints]:
        return np.searchsorted(instants.frame, self.first), np.searchsorted(instants.frame, self.last, side="right")

    def lengths(self, instants: Instants) -> Ints:
        start, stop = self.edges(instants)
        return stop - start

    def crowd(self, instants: Instants) -> Ints:
        """How many cover each frame."""
        start, stop = (np.bincount(edge, minlength=len(instants) + 1) for edge in self.edges(instants))
        return np.cumsum(start - stop)[:-1]
