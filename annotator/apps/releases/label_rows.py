"""Reading the labels in bulk, each with where it came from."""

import json

import numpy as np
from django.db.models import TextField
from django.db.models.functions import Cast

from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import END, Origin
from annotator.apps.sequences.models import Sequence
from annotator.data.tables import Instants
from annotator.formats.dataset import ORIGINS, Rows

_MODEL, _INTERPOLATED = ORIGINS.index(Origin.MODEL), ORIGINS.index(Origin.INTERPOLATED)


def rows_at(sequence: Sequence, instants: Instants, wanted: Instants) -> Rows:
    """Everyone, proposals too. `instants` are all of the sequence's, and there must be some wanted."""
    first, last = wanted.frame[[0, -1]].tolist()
    segments = labels.segments_of(sequence, first, last)
    tracks = labels.tracks_at(segments, instants, wanted)
    keyframes = labels.keyframes_of(segments, first, last).order_by("segment__identity__number", "frame")
    # As text, since nearly all are the same and need parsing only once.
    marks = Cast("occluded", TextField())
    keyed = list(keyframes.values_list("segment__identity__number", "frame", "segment__state", "origin", marks))
    numbers, frames, states, origins, hidden = zip(*keyed, strict=True) if keyed else ((),) * 5
    keys, own = np.array(numbers, np.int64) * END + np.array(frames, np.int64), tracks.id * END + tracks.frame
    before = np.searchsorted(keys, own, side="right") - 1
    origin = np.array([ORIGINS.index(each) for each in origins], np.int64)
    # A run keeps few keyframes of the path that it found, and what lies between them is still its work.
    by_model = (origin[before] == _MODEL) & (origin[np.minimum(before + 1, len(keys) - 1)] == _MODEL)
    masks = {text: np.isin(np.arange(sequence.camera_count), json.loads(text)) for text in set(hidden)}
    return Rows(
        tracks,
        np.where((keys[before] == own) | by_model, origin[before], _INTERPOLATED),
        np.array(states, np.int64)[before],
        np.array([masks[text] for text in hidden], bool).reshape(-1, sequence.camera_count)[before],
    )
