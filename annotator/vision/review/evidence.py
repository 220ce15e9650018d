"""What a run knew besides its tracks: the steps that it withheld, and how sure it was of each link."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from annotator.data.tables import Tracks
from annotator.vision.tracking.association.candidates import Candidates
from calibration.arrays import Bools, Floats, Ints
from calibration.cuboid import Cuboids

_LEAST_PROBABILITY = 0.02


@dataclass(frozen=True, eq=False)
class Evidence:
    # Those that were tracked.
    frames: Ints
    # In order of id, then frame. The id is a tracklet's, and the score the probability that a person stands there.
    steps: Tracks
    # For each step, how many cameras have a box of it, and how many have its place in view.
    views: Ints
    coverage: Floats
    # (n, 2): steps, the earlier first, and the probability that they are one person.
    links: Ints
    link_probability: Floats

    @classmethod
    def of_run(cls, frames: Ints, candidates: Candidates, linked_boxes: Ints, probability: Floats) -> "Evidence":
        steps, boxes = candidates.steps, candidates.boxes
        step_of_box = np.full(max(boxes.max(initial=0), linked_boxes.max(initial=0)) + 1, -1)
        step_of_box[boxes[boxes >= 0]] = np.nonzero(boxes >= 0)[0]
        links, views = step_of_box[linked_boxes], (boxes >= 0).sum(axis=1)
        known = (links >= 0).all(axis=1)
        everything = cls(frames, steps, views, candidates.coverage, links[known], probability[known])
        order = np.lexsort((steps.frame, steps.id))
        return everything._only(order[steps.score[order] >= _LEAST_PROBABILITY])

    @cached_property
    def link_between(self) -> dict[tuple[int, int], float]:
        """The probability for two different tracklets, the earlier first, where the tracker weighed them."""
        order = np.argsort(self.link_probability)
        pairs, chances = self.steps.id[self.links[order]].tolist(), self.link_probability[order].tolist()
        return {(a, b): chance for (a, b), chance in zip(pairs, chances, strict=True) if a != b}

    def at(self, frames: Ints) -> "Evidence":
        chosen = self._only(np.isin(self.steps.frame, frames))
        return replace(chosen, frames=np.intersect1d(self.frames, frames))

    def _only(self, rows: Ints | Bools) -> "Evidence":
        steps, place = self.steps[rows], np.full(len(self.steps), -1)
        place[rows] = np.arange(len(steps))
        whole = (place[self.links] >= 0).all(axis=1)
        links = place[self.links[whole]]
        return Evidence(self.frames, steps, self.views[rows], self.coverage[rows], links, self.link_probability[whole])

    @classmethod
    def concatenate(cls, parts: Sequence["Evidence"]) -> "Evidence":
        """Of runs over different frames, whose tracklets stay apart."""
        steps, links, first_id, first_row = [], [np.empty((0, 2), np.int64)], 0, 0
        for part in parts:
            steps.append(replace(part.steps, id=part.steps.id + first_id))
            links.append(part.links + first_row)
            first_id, first_row = first_id + int(part.steps.id.max(initial=0)) + 1, first_row + len(part.steps)
        return cls(
            np.sort(np.concatenate([np.empty(0, np.int64), *(part.frames for part in parts)])),
            Tracks.concatenate(steps),
            np.concatenate([np.empty(0, np.int64), *(part.views for part in parts)]),
            np.concatenate([np.empty(0), *(part.coverage for part in parts)]),
            np.concatenate(links),
            np.concatenate([np.empty(0), *(part.link_probability for part in parts)]),
        )

    def save(self, path: Path) -> None:
        steps = {name: getattr(self.steps, name) for name in ("frame", "id", "score")} | vars(self.steps.cuboids)
        np.savez(
            path, **steps, **{each.name: getattr(self, each.name) for each in fields(self) if each.name != "steps"}
        )

    @classmethod
    def load(cls, path: Path) -> "Evidence":
        with np.load(path) as file:
            cuboids = Cuboids(file["position"], file["size"], file["yaw"])
            steps = Tracks(file["frame"], file["id"], cuboids, file["score"])
            return cls(file["frames"], steps, file["views"], file["coverage"], file["links"], file["link_probability"])
