"""What a run knew besides its tracks: the states that it withheld, and how sure it was of each link."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated

import numpy as np

from annotator.data.columns import find
from annotator.data.store import Store
from annotator.data.tables import Tracks
from annotator.vision.tracking.association.candidates import Candidates
from calibration.arrays import Bools, Floats, Ints
from calibration.table import Table

_LEAST_PROBABILITY = 0.02
_LINKS_A_PART = 100_000


@dataclass(frozen=True, eq=False)
class _StoredStates(Table):
    # It rises with id, then frame. Links name their states by it, and it puts the rows of a range back in order.
    key: Ints
    states: Tracks
    views: Ints
    coverage: Floats


@dataclass(frozen=True, eq=False)
class _StoredLinks(Table):
    key: Ints
    # The earlier state's.
    frame: Ints
    states: Annotated[Ints, 2]
    probability: Floats


@dataclass(frozen=True, eq=False)
class Evidence:
    # Those that were tracked.
    frames: Ints
    # In order of id, then frame. The id is a tracklet's, and the score the probability that a person stands there.
    states: Tracks
    # For each state, how many cameras have a box of it, and how many have its place in view.
    views: Ints
    coverage: Floats
    # (n, 2): states, the earlier first, and the probability that they are one person.
    links: Ints
    link_probability: Floats

    @classmethod
    def of_run(cls, frames: Ints, candidates: Candidates, linked_boxes: Ints, probability: Floats) -> "Evidence":
        states, boxes = candidates.states, candidates.boxes
        state_of_box = np.full(max(boxes.max(initial=0), linked_boxes.max(initial=0)) + 1, -1)
        state_of_box[boxes[boxes >= 0]] = np.nonzero(boxes >= 0)[0]
        links, views = state_of_box[linked_boxes], (boxes >= 0).sum(axis=1)
        known = (links >= 0).all(axis=1)
        everything = cls(frames, states, views, candidates.coverage, links[known], probability[known])
        order = np.lexsort((states.frame, states.id))
        return everything._only(order[states.score[order] >= _LEAST_PROBABILITY])

    @cached_property
    def link_between(self) -> dict[tuple[int, int], float]:
        """The probability for two different tracklets, the earlier first, where the tracker weighed them."""
        order = np.argsort(self.link_probability)
        pairs, chances = self.states.id[self.links[order]].tolist(), self.link_probability[order].tolist()
        return {(a, b): chance for (a, b), chance in zip(pairs, chances, strict=True) if a != b}

    @cached_property
    def link_into(self) -> Floats:
        """For each state, the probability of the weakest link from its tracklet's earlier states. 1 if none."""
        (ours, theirs), frames = self.states.id[self.links].T, self.states.frame[self.links]
        made, weakest = (ours == theirs) & (frames[:, 0] < frames[:, 1]), np.ones(len(self.states))
        np.minimum.at(weakest, self.links[made, 1], self.link_probability[made])
        return weakest

    def at(self, frames: Ints) -> "Evidence":
        chosen = self._only(np.isin(self.states.frame, frames))
        return replace(chosen, frames=np.intersect1d(self.frames, frames))

    def of_classes(self, test: Callable[[str], bool]) -> "Evidence":
        return self if (own := self.states.has_class(test)).all() else self._only(own)

    def _only(self, rows: Ints | Bools) -> "Evidence":
        states, place = self.states[rows], np.full(len(self.states), -1)
        place[rows] = np.arange(len(states))
        whole = (place[self.links] >= 0).all(axis=1)
        links = place[self.links[whole]]
        return Evidence(self.frames, states, self.views[rows], self.coverage[rows], links, self.link_probability[whole])

    @classmethod
    def concatenate(cls, parts: Sequence["Evidence"]) -> "Evidence":
        """Of runs over different frames, whose tracklets stay apart."""
        states, links, first_id, first_row = [], [np.empty((0, 2), np.int64)], 0, 0
        for part in parts:
            states.append(replace(part.states, id=part.states.id + first_id))
            links.append(part.links + first_row)
            first_id, first_row = first_id + int(part.states.id.max(initial=0)) + 1, first_row + len(part.states)
        return cls(
            np.sort(np.concatenate([np.empty(0, np.int64), *(part.frames for part in parts)])),
            Tracks.concatenate(states),
            np.concatenate([np.empty(0, np.int64), *(part.views for part in parts)]),
            np.concatenate([np.empty(0), *(part.coverage for part in parts)]),
            np.concatenate(links),
            np.concatenate([np.empty(0), *(part.link_probability for part in parts)]),
        )

    def save(self, folder: Path) -> None:
        states = _StoredStates(np.arange(len(self.states)), self.states, self.views, self.coverage)
        earlier = self.states.frame[self.links[:, 0]]
        links = _StoredLinks(np.arange(len(self.links)), earlier, self.links, self.link_probability)
        Store(folder / "frames").add({"frame": self.frames})
        Store(folder / "states").add(states.columns())
        Store(folder / "links").add(links.columns())

    @classmethod
    def read(cls, folder: Path, frames: Ints, *, with_links: bool = True) -> "Evidence":
        """What `at` would give of the whole that was saved. The frames are in rising order.

        There are several times as many links as states.
        """
        ends = frames[[0, -1]].tolist() if len(frames) else (1, 0)
        tracked = (Store(folder / "frames").read(*ends) or {"frame": frames[:0]})["frame"]
        rows = _StoredStates.from_columns(Store(folder / "states").read(*ends))
        links = _StoredLinks.from_columns(Store(folder / "links").read(*ends) if with_links else None)
        rows, links = rows[np.argsort(rows.key)], links[np.argsort(links.key)]
        whole = ((pairs := find(rows.key, links.states)) >= 0).all(axis=1)
        return cls(tracked, rows.states, rows.views, rows.coverage, pairs[whole], links.probability[whole]).at(frames)

    @staticmethod
    def exists(folder: Path) -> bool:
        return any(Store(folder / "frames").parts())


class EvidenceWriter:
    """Saves what `Evidence.of_run` would, a part at a time, so that a long run never holds all its candidates."""

    def __init__(self, folder: Path, frames: Ints, boxes: int) -> None:
        self._folder, self._frames, self._state_of_box = folder, frames, np.full(boxes, -1)

    def add(self, candidates: Candidates) -> None:
        states, boxed = candidates.states, candidates.boxes >= 0
        kept = states.score >= _LEAST_PROBABILITY
        key = np.where(kept, states.id * len(self._frames) + np.searchsorted(self._frames, states.frame), -1)
        self._state_of_box[candidates.boxes[boxed]] = key[boxed.nonzero()[0]]
        Store(self._folder / "states").add(
            _StoredStates(key, states, boxed.sum(axis=1), candidates.coverage)[kept].columns()
        )

    def finish(self, linked_boxes: Ints, probability: Floats) -> None:
        for start in range(0, len(probability), _LINKS_A_PART):
            states = self._state_of_box[linked_boxes[start : start + _LINKS_A_PART]]
            key = start + np.arange(len(states))
            links = _StoredLinks(key, self._frames[states[:, 0] % len(self._frames)], states, probability[key])
            Store(self._folder / "links").add(links[states.min(axis=1) >= 0].columns())
        Store(self._folder / "frames").add({"frame": self._frames})
