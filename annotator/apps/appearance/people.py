"""Whose each embedding is now. It is whoever's cuboid stands where the embedded person stood."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from annotator.apps.labels import selectors as labels
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import instants_of
from annotator.data.tables import Tracks
from annotator.vision.reid.embedded import Embedded

_SAME_PLACE_M = 0.3


@dataclass(frozen=True)
class People:
    # Everyone, at the frames of the embeddings and at both ends of every segment. An id is a person's number.
    tracks: Tracks
    # Those that belong to somebody.
    embedded: Embedded


def people_of(sequence: Sequence, embedded: Embedded) -> People:
    instants, segments, samples = instants_of(sequence), labels.people_segments(sequence), embedded.samples

    def read() -> Tracks:
        ends = np.array(segments.values_list("first", "last"), np.int64)
        return labels.tracks_at(
            segments, instants, instants[np.isin(instants.frame, np.r_[samples.frame, ends.ravel()])]
        )

    _, tracks = labels.at_one_revision(sequence, read)
    # Frames are whole numbers, so as a third axis they keep their rows further apart than any match.
    places = KDTree(np.c_[tracks.cuboids.position[:, :2], tracks.frame])
    distance, step = places.query(np.c_[samples.position[:, :2], samples.frame], distance_upper_bound=_SAME_PLACE_M)
    owned = np.isfinite(distance)
    person = tracks.id[np.asarray(step)[owned]]
    return People(tracks, Embedded(replace(samples[owned], person=person), embedded.vectors[owned]))
