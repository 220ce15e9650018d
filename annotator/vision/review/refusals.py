"""Suggested paths that a reviewer turned down. A path is rows of frame, x and y."""

from collections.abc import Iterable

import numpy as np

from annotator.data.tables import Instants, Tracks
from annotator.vision.pairing import NOBODY, nearest
from calibration.arrays import Bools, Floats
from calibration.cuboid import Cuboids

# Less than a suggestion keeps from any label, so that the person beside a refused path is not taken for it.
_ON_THE_PATH_M = 0.2
# Other boxes put a track off a refused path here and there, by up to this many times the radius of one place.
STRAYING = 2


def rows_along(paths: Iterable[Floats], instants: Instants) -> Tracks:
    """A row at each of these frames that a path spans. Each path has an id of its own."""
    parts = []
    for index, (frames, xs, ys) in enumerate(path.T for path in paths):
        if not len(at := instants.between(frames[0], frames[-1]).frame):
            continue
        position = np.c_[np.interp(at, frames, xs), np.interp(at, frames, ys), np.zeros(len(at))]
        cuboids = Cuboids(position, np.ones_like(position), np.zeros(len(at)))
        parts.append(Tracks(at, np.full(len(at), index), cuboids, np.ones(len(at))))
    return Tracks.concatenate(parts)


def refused_rows(metres: Floats, same_m: float) -> Bools:
    """Of one track, given each row's distance from anything refused: those on it, and those that stray in between."""
    on, near = metres < same_m, metres < STRAYING * same_m
    refused, rows = on.copy(), np.flatnonzero(on)
    for gap in np.flatnonzero(np.diff(rows) > 1).tolist():
        between = slice(rows[gap], rows[gap + 1])
        refused[between] |= near[between].all()
    return refused


def on_refused_paths(rows: Tracks, refused: Tracks) -> Bools:
    """The rows of whoever follows most of a refused path, for as long as that lasts."""
    found, people = np.zeros(len(rows), bool), nearest(refused, rows, _ON_THE_PATH_M)[1]
    for path in np.unique(refused.id[people != NOBODY]):
        own = refused.id == path
        for person, count in zip(*np.unique(people[own], return_counts=True), strict=True):
            if person != NOBODY and 2 * count > own.sum():
                found |= (rows.id == person) & np.isin(rows.frame, refused.frame[own])
    return found
