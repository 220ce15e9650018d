"""From the server's keyframes to a cuboid in every frame."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np

from annotator.client.connection import Connection
from annotator.client.errors import Conflict
from annotator.data.tables import Instants, Tracks
from calibration.arrays import Names
from calibration.cuboid import Cuboids
from calibration.errors import InputError
from calibration.ground import Ground, Relief

_CUBOID = itemgetter("x", "y", "z", "length", "width", "height", "yaw")
# A request grows or shrinks towards this, so that it does not hold up the editors.
_KEYFRAMES_AT_ONCE = 5000
_FIRST_FRAMES, _MOST_FRAMES = 100, 20_000
_ATTEMPTS = 3
# The frame that a change of a track's number or class touches.
_END = 2**31 - 1


@dataclass(frozen=True)
class Reading:
    instants: Instants
    tracks: Tracks
    states: Names
    # By number.
    identities: dict[int, str]
    # The oldest of its parts', so that an edit made during the reading counts as unseen.
    revision: int
    calibration: int


def within(instants: Instants, first: int | None, last: int | None) -> Instants:
    start, end = instants.frame[[0, -1]].tolist()
    if not len(found := instants.between(start if first is None else first, end if last is None else last)):
        raise InputError(f"that range has none of the frames {start}-{end}")
    return found


def read(connection: Connection, route: str, first: int | None, last: int | None) -> Reading:
    for _ in range(_ATTEMPTS):
        if reading := _attempt(connection, route, first, last):
            return reading
    raise Conflict("Others kept changing long tracks while they were being read. Read fewer frames at a time.", 409)


def _attempt(connection: Connection, route: str, first: int | None, last: int | None) -> Reading | None:
    sequence = connection.get(route)
    every = Instants(np.array(sequence["frames"]["numbers"], np.int64), np.array(sequence["frames"]["times"]))
    if not len(every):
        raise InputError(f"{sequence['name']} has no frames")
    wanted, ground = within(every, first, last), _ground(connection, route, sequence["terrain"])
    parts, states, identities, starts, revisions = [], [np.empty(0, object)], {}, [], []
    for instants, window in _windows(connection, route, wanted):
        starts.append(int(instants.frame[0]))
        revisions.append(window["revision"])
        for track in window["tracks"]:
            identities[track["number"]] = track["id"]
            for segment in track["segments"]:
                own = instants.between(segment["first"], segment["last"])
                parts.append(_keyframes(track, segment).interpolated(every, own, ground))
                states.append(np.full(len(own), segment["state"], object))
    version = sequence["calibration"]["version"]
    if _is_mixed(connection, route, starts, revisions, version):
        return None
    tracks = Tracks.concatenate(parts)
    order = np.lexsort((tracks.id, tracks.frame))
    return Reading(wanted, tracks[order], np.concatenate(states)[order], identities, revisions[0], version)


def _windows(connection: Connection, route: str, wanted: Instants) -> Iterator[tuple[Instants, dict[str, Any]]]:
    start, size = 0, _FIRST_FRAMES
    while len(instants := wanted[start : start + size]):
        window = connection.get(f"{route}tracks/", first=int(instants.frame[0]), last=int(instants.frame[-1]))
        yield instants, window
        count = sum(len(segment["keyframes"]) for track in window["tracks"] for segment in track["segments"])
        start += size
        size = min(max(size * _KEYFRAMES_AT_ONCE // (count + 1), 10), 4 * size, _MOST_FRAMES)


def _is_mixed(connection: Connection, route: str, starts: list[int], revisions: list[int], version: int) -> bool:
    """Whether only a part of an edit was read, such as the later frames of a swap."""
    after = revisions[0]
    while True:
        log = connection.get(f"{route}operations/", after=after)
        if log["calibration_version"] != version:
            return True
        for edit in log["edits"]:
            if (after := edit["revision"]) <= revisions[-1] and edit["touched"]:
                seen_from = starts[bisect_left(revisions, after)]
                firsts, lasts = ([each[end] for each in edit["touched"]] for end in ("first", "last"))
                if min(firsts) < seen_from <= max(lasts) or _END in firsts:
                    return True
        if after >= revisions[-1]:
            return False


def _keyframes(track: dict[str, Any], segment: dict[str, Any]) -> Tracks:
    frames = np.array([each["frame"] for each in segment["keyframes"]])
    table = np.array([_CUBOID(each["cuboid"]) for each in segment["keyframes"]], float)
    cuboids, ids = Cuboids(table[:, 0:3], table[:, 3:6], table[:, 6]), np.full(len(frames), track["number"])
    return Tracks(frames, ids, cuboids, np.ones(len(frames)), np.array(track["label"], object))


def _ground(connection: Connection, route: str, terrain: dict[str, Any]) -> Ground:
    if not (grid := terrain["relief"]):
        return Ground(terrain["level"])
    cells = connection.request("GET", f"{route}grounds/{terrain['key']}/").content
    heights_mm = np.frombuffer(cells, "<i4").reshape(grid["rows"], grid["columns"])
    return Ground(terrain["level"], Relief(grid["x0"], grid["y0"], grid["cell_m"], heights_mm, b""))
