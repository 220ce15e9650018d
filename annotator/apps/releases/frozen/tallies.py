"""One pass over each part's labels, kept beside the snapshot: all that the statistics need of them."""

import hashlib
from collections import Counter

import numpy as np
from pydantic import BaseModel, TypeAdapter

from annotator.apps.releases.frozen.snapshot import FrozenPart, Snapshot
from annotator.data.files import write_whole
from annotator.formats.dataset import ORIGINS, STATES
from annotator.formats.views import view_of
from annotator.vision.progress import Progress, portions, silent


class Tally(BaseModel):
    # At each frame.
    people: list[int]
    # In each camera.
    boxes: list[int]
    # Of people, by id.
    lengths: dict[int, int]
    # The ids of the tracks of other classes.
    objects: list[int]
    origins: dict[str, int]
    states: dict[str, int]


_TALLIES = TypeAdapter(list[Tally])


def of(snapshot: Snapshot, progress: Progress = silent) -> list[Tally]:
    """One for each part."""
    # A release that did not record its classes of people follows the project's, which may change.
    others = hashlib.sha256(repr([each.not_people for each in snapshot.sequences]).encode()).hexdigest()[:8]
    if not (path := snapshot.folder / f"counts-{others}.json").exists():
        write_whole(path, _TALLIES.dump_json([_tally(*each) for each in portions(progress, snapshot.parts)]))
    return _TALLIES.validate_json(path.read_bytes())


def _tally(part: FrozenPart, progress: Progress) -> Tally:
    cameras, people = part.sequence.cameras, list[int]()
    boxes, lengths, origins, states = np.zeros(len(cameras), int), Counter[int](), Counter[int](), Counter[int]()
    objects = set[int]()
    for instants, rows in part.windows():
        are_people = part.sequence.are_people(rows.tracks.id)
        own = rows.tracks[are_people]
        objects.update(rows.tracks.id[~are_people].tolist())
        progress("Counting", len(people) / len(part.instants))
        people += np.bincount(np.searchsorted(instants.frame, own.frame), minlength=len(instants)).tolist()
        boxes += [len(view_of(rows, index, camera)) for index, camera in enumerate(cameras)]
        lengths.update(own.id.tolist())
        origins.update(rows.origin.tolist())
        states.update(rows.state.tolist())
    return Tally(
        people=people,
        boxes=boxes.tolist(),
        lengths=dict(sorted(lengths.items())),
        objects=sorted(objects),
        origins={ORIGINS[index]: count for index, count in origins.items()},
        states={STATES[index]: count for index, count in states.items()},
    )
