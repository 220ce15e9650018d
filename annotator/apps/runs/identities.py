"""Who a run's tracks are. One that walks where a replaced proposal did is that person, and keeps their number."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator.data.tables import Instants, Tracks
from annotator.vision.pairing import NOBODY
from calibration.arrays import Ints

# Of the shorter of a new track and an old one. Two people who were swapped halfway share half; a passer-by far less.
_LEAST_SHARED = 1 / 3

# The run's id for a track, and which part of it.
Track = tuple[int, int]
# For each track, frames at which it is a labelled person, with their number.
Anchors = Mapping[Track, list[tuple[int, int]]]


@dataclass(frozen=True, eq=False)
class NewSegment:
    """A segment to be."""

    keyframes: Tracks
    track: Track
    # The number of the existing person whom it continues, if any.
    continues: int | None
    # For each of its tracked frames, that frame and the number of the replaced proposal that stood there, or NOBODY.
    formerly: Ints

    @cached_property
    def key(self) -> tuple[int, int, int]:
        return int(self.keyframes.id[0]), int(self.keyframes.frame[0]), int(self.keyframes.frame[-1])


@dataclass(frozen=True)
class Newcomer:
    track: Track
    # The number of the replaced proposal that it is a part of, if any.
    part_of: int | None


# A number, for somebody who exists.
Owner = int | Newcomer


class Room:
    """The frames in which each person already has a cuboid, or cannot be given one."""

    def __init__(self) -> None:
        self._taken: dict[int, list[tuple[int, int]]] = defaultdict(list)

    def take(self, number: int, first: int, last: int) -> None:
        self._taken[number].append((first, last))

    def is_free(self, number: int, first: int, last: int) -> bool:
        return not any(start <= last and first <= end for start, end in self._taken[number])


def owners_of(
    pieces: list[NewSegment],
    anchors: Anchors,
    room: Room,
    span: Instants,
    lengths: Mapping[int, int],
    may_be: Callable[[Track, int], bool],
) -> dict[NewSegment, Owner]:
    """`lengths` counts each replaced proposal's tracked frames, and `may_be` says whether a track can be it."""
    owners: dict[NewSegment, Owner] = {piece: piece.continues for piece in pieces if piece.continues is not None}
    unowned = defaultdict[Track, list[NewSegment]](list)
    for piece in (piece for piece in pieces if piece not in owners):
        # What is left of a track that continues somebody is theirs too, unless they are already somewhere else.
        # A track that repeats a corrected swap continues two people, so the nearest in time decides.
        _, first, last = piece.key
        near = [(max(first - frame, frame - last), number) for frame, number in anchors.get(piece.track, ())]
        if near and room.is_free(number := min(near)[1], first, last):
            room.take(number, first, last)
            owners[piece] = number
        else:
            unowned[piece.track].append(piece)

    def is_apart(number: int, piece: NewSegment) -> bool:
        """A piece right beside a person's own cuboids would have continued them, if it were theirs."""
        before, after = np.clip(np.searchsorted(span.frame, piece.key[1:]) + np.array([-1, 1]), 0, len(span) - 1)
        return room.is_free(number, span.frame[before], span.frame[after])

    taken, parts = set(owners.values()), dict[Track, int]()
    for track, number in _likest_first(unowned, lengths):
        parts.setdefault(track, number)
        own = unowned[track]
        if own and number not in taken and may_be(track, number) and all(is_apart(number, piece) for piece in own):
            taken.add(number)
            owners |= dict.fromkeys(own, number)
            own.clear()
    return owners | {piece: Newcomer(track, parts.get(track)) for track, own in unowned.items() for piece in own}


def _likest_first(tracks: Mapping[Track, list[NewSegment]], lengths: Mapping[int, int]) -> list[tuple[Track, int]]:
    pairs = []
    for track, pieces in tracks.items():
        shared = Counter(np.concatenate([piece.formerly[:, 1] for piece in pieces]).tolist())
        for number, count in shared.items():
            if number != NOBODY and count >= _LEAST_SHARED * min(shared.total(), lengths.get(number, 0)):
                pairs.append((-count, track, number))
    return [(track, number) for _, track, number in sorted(pairs)]


def successors(owners: Mapping[NewSegment, Owner], places: Iterable[tuple[int, int]]) -> dict[tuple[int, int], Owner]:
    """For a replaced proposal's number and a frame, who stands where it did: then, or as near to then as anybody."""
    frames, best = defaultdict[int, list[int]](list), dict[tuple[int, int], tuple[int, Owner]]()
    for number, frame in places:
        frames[number].append(frame)
    for piece, owner in owners.items() if frames else ():
        for number in frames.keys() & set(piece.formerly[:, 1].tolist()):
            shared = piece.formerly[piece.formerly[:, 1] == number, 0]
            for frame in frames[number]:
                distance = int(np.abs(shared - frame).min())
                if (number, frame) not in best or distance < best[number, frame][0]:
                    best[number, frame] = distance, owner
    return {place: owner for place, (_, owner) in best.items()}
