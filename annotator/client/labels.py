"""The labels of some frames as they were read, and changes to them."""

import uuid
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np

from annotator.client.connection import Connection
from annotator.client.errors import ClientError, Refused
from annotator.client.reading import read, within
from annotator.data.checking import checked_tracks
from annotator.data.tables import Tracks
from calibration.errors import InputError

Change = dict[str, Any]
State = Literal["proposed", "accepted", "verified"]
# In one operation. Colleagues wait while it is applied.
_KEYFRAMES_AT_ONCE, _TRACKS_AT_ONCE = 1000, 20


class Labels:
    """Its arrays stay as they were read. A change raises Conflict if somebody else has changed the same thing since."""

    def __init__(self, connection: Connection, route: str, first: int | None, last: int | None) -> None:
        reading = read(connection, route, first, last)
        self.instants, self.tracks, self.states = reading.instants, reading.tracks, reading.states
        self.done = np.zeros(len(self.instants), bool)
        for start, end in connection.get(f"{route}notes/")["done"]:
            self.done[slice(*np.searchsorted(self.instants.frame, [start, end + 1]))] = True
        self._connection, self._route, self._identities = connection, route, reading.identities
        # The operations of one client never conflict with each other, so the base can stay.
        self._seen = {"client": str(uuid.uuid4()), "base": reading.revision, "calibration": reading.calibration}

    def __repr__(self) -> str:
        first, last = self.instants.frame[[0, -1]]
        return f"<Labels of the frames {first}-{last}: {len(self.tracks):,} cuboids>"

    def add(self, tracks: Tracks, *, state: State = "verified", interpolate: bool = False) -> dict[int, int]:
        """Makes a new track of each id. Returns the number that the server gave it."""
        tracks = checked_tracks(tracks, self.instants, "the tracks")
        classes = tracks.classes
        if len(mixed := tracks.id[tracks.class_name != tracks.with_classes(classes).class_name]):
            raise InputError(f"a track has one class, but id {mixed[0]} has several")
        identities = {number: str(uuid.uuid4()) for number in classes}
        self._apply(_packed(self._stretches(tracks, identities, classes, interpolate), state))
        made, numbers = list(identities.values()), dict[str, int]()
        for at in range(0, len(made), 50):
            outline = self._connection.get(f"{self._route}outline/", identity=made[at : at + 50])
            numbers |= {track["id"]: track["number"] for track in outline["tracks"]}
        self._identities |= {number: identity for identity, number in numbers.items()}
        return {number: numbers[identity] for number, identity in identities.items() if identity in numbers}

    def update(self, tracks: Tracks, *, state: State = "verified", interpolate: bool = False) -> None:
        """Makes each row a keyframe of the track that has its id. `state` is for the frames that it lacked."""
        tracks = checked_tracks(tracks, self.instants, "the tracks")
        identities = {number: self._named(number) for number in tracks.classes}
        self._apply(_packed(self._stretches(tracks, identities, {}, interpolate), state))

    def accept(self, ids: int | Iterable[int], first: int | None = None, last: int | None = None) -> None:
        self._raise_to("accepted", ids, first, last)

    def verify(self, ids: int | Iterable[int], first: int | None = None, last: int | None = None) -> None:
        self._raise_to("verified", ids, first, last)

    def delete(self, ids: int | Iterable[int], first: int | None = None, last: int | None = None) -> None:
        change = {"kind": "delete", **self._range(first, last)}
        self._apply(
            {"kind": "batch", "changes": [change | {"identity": each} for each in some]} for some in self._groups(ids)
        )

    def mark_done(self, first: int | None = None, last: int | None = None, *, done: bool = True) -> None:
        """Says that everyone is labelled in those frames."""
        frames = self._range(first, last)
        # As in the editor. A release would leave the proposal out, and still say that nobody is missing.
        for track in self._connection.get(f"{self._route}outline/")["tracks"] if done else ():
            for each in track["segments"]:
                if each["state"] == "proposed" and each["first"] <= frames["last"] and frames["first"] <= each["last"]:
                    raise InputError(f"track {track['number']} is only proposed there; accept or delete it first")
        self._apply([{"kind": "mark_done", "done": done, **frames}])

    def _raise_to(self, state: State, ids: int | Iterable[int], first: int | None, last: int | None) -> None:
        change = {"kind": "accept", "state": state, **self._range(first, last)}
        self._apply(change | {"identities": some} for some in self._groups(ids))

    def _range(self, first: int | None, last: int | None) -> dict[str, int]:
        """Nothing is changed in frames that were not read."""
        start, end = self.instants.frame[[0, -1]].tolist()
        if any(each is not None and not start <= each <= end for each in (first, last)):
            raise InputError(f"only the frames {start}-{end} were read, so only they can be changed")
        frames = within(self.instants, first, last).frame
        return {"first": int(frames[0]), "last": int(frames[-1])}

    def _named(self, number: int) -> str:
        if number not in self._identities:
            raise InputError(f"there is no track {number} in the frames that were read; `add` makes new tracks")
        return self._identities[number]

    def _groups(self, ids: int | Iterable[int]) -> list[list[str]]:
        named = [self._named(each) for each in dict.fromkeys(ids if isinstance(ids, Iterable) else [ids])]
        return [named[at : at + _TRACKS_AT_ONCE] for at in range(0, len(named), _TRACKS_AT_ONCE)]

    def _stretches(
        self, tracks: Tracks, identities: dict[int, str], new_classes: dict[int, str], interpolate: bool
    ) -> Iterator[Change]:
        unmade = dict(new_classes)
        for track in (own for _, own in tracks.by_id()) if interpolate else tracks.stretches(self.instants.frame):
            number, cuboids = int(track.id[0]), track.cuboids
            table = np.column_stack([track.frame, cuboids.position, cuboids.size, cuboids.yaw])
            # Each piece begins with the last row of the one before, which joins them.
            for at in range(0, max(len(table) - 1, 1), _KEYFRAMES_AT_ONCE - 1):
                label = {"label": unmade.pop(number)} if number in unmade else {}
                yield {"identity": identities[number], "keyframes": table[at : at + _KEYFRAMES_AT_ONCE], **label}

    def _apply(self, changes: Iterable[Change]) -> None:
        """All or none: if the server refuses a part, the earlier parts are undone."""
        stored: list[str] = []
        try:
            for change in changes:
                stored.append(self._operate(change))
        except Refused as error:
            try:
                for operation in reversed(stored):
                    self._operate({"kind": "undo", "target": operation})
            except ClientError as second:
                error.add_note(f"A part of this change is stored, and could not be undone: {second}")
            raise
        except (ClientError, KeyboardInterrupt) as error:
            error.add_note("Some or all of this change may be stored. Read the labels before you send it again.")
            raise

    def _operate(self, change: Change) -> str:
        """The server applies an id once, however often it is sent."""
        operation = {"id": (key := str(uuid.uuid4())), **self._seen, "change": change}
        self._connection.send("POST", f"{self._route}operations/", operation, repeatable=True)
        return key


def _packed(stretches: Iterable[Change], state: State) -> Iterator[Change]:
    some, rows = list[Change](), 0
    for stretch in stretches:
        if len(some) == _TRACKS_AT_ONCE or rows + len(stretch["keyframes"]) > _KEYFRAMES_AT_ONCE:
            yield {"kind": "set_stretches", "stretches": some, "state": state}
            some, rows = [], 0
        some.append(stretch)
        rows += len(stretch["keyframes"])
    if some:
        yield {"kind": "set_stretches", "stretches": some, "state": state}
