"""Find this person: the other tracks, ranked by how alike they look."""

import threading
from dataclasses import dataclass, field
from uuid import UUID

import numpy as np
from cachetools import LRUCache, cached

from annotator.apps.accounts.labelling import person_classes
from annotator.apps.appearance import cache
from annotator.apps.appearance.people import People, people_of
from annotator.apps.appearance.selectors import model_in_use
from annotator.apps.labels.models import Identity
from annotator.apps.labels.selectors import revision_of
from annotator.apps.registry.models import TrainedModel
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import instants_of
from annotator.data.columns import rank_within
from annotator.data.tables import Instants, Tracks
from annotator.vision.pace import Pace, pace_of
from annotator.vision.reid.embedded import Embedded
from annotator.vision.reid.reach import within_reach
from annotator.vision.reid.retrieval import Sets, similarities
from annotator.vision.reid.samples import Samples
from calibration.arrays import Ints
from calibration.errors import InputError

MOST_MATCHES = 20
CONFLICTS = ("two_places", "too_far")
_CROPS_SHOWN = 8
# Of each track. More change the ranking little, and the cost is their product.
_CROPS_COMPARED = 64


@dataclass(frozen=True)
class Match:
    identity: UUID
    similarity: float
    # Why they cannot be one person, if they cannot.
    conflict: str | None
    crops: list[dict[str, float]]


@dataclass(frozen=True)
class Found:
    model: TrainedModel | None
    # Of the person sought. Without any there are no matches.
    crops: list[dict[str, float]] = field(default_factory=list)
    matches: list[Match] = field(default_factory=list)
    # Tracks with no embeddings yet, that person's included.
    not_compared: int = 0


def find_person(person: Identity, aggregator: str) -> Found:
    """Those who could be the same person come first."""
    sequence, classes = person.sequence, tuple(person_classes(person.sequence.project))
    if person.label not in classes:
        raise InputError(f"appearance tells only people apart, and this track's class is {person.label}.")
    if (model := model_in_use(sequence)) is None:
        return Found(None)
    store, instants = cache.embeddings(model, sequence), instants_of(sequence)
    people = _people(sequence, store, store.version, revision_of(sequence), classes)
    paths, samples = dict(people.tracks.by_id()), people.embedded.samples
    not_compared = len(np.setdiff1d(people.tracks.id, samples.person))
    if person.number is None or person.number not in samples.person:
        return Found(model, not_compared=not_compared)
    kept = people.embedded[_turns(samples) < _CROPS_COMPARED].levelled()
    sets = Sets.of(kept.vectors, kept.samples.person, instants.times_of(kept.samples.frame), kept.samples.person)
    (alike,) = similarities(sets[np.flatnonzero(sets.person == person.number)], sets, aggregator)
    if aggregator == "mean":
        # Even a track's own crops are far from all alike, so this is a share of that: 1 is as alike as it can be.
        steadiness = np.array([np.linalg.norm(sets.vectors[rows].mean(axis=0)) for rows in sets.members])
        alike /= np.maximum(steadiness * steadiness[sets.person == person.number], 1e-6)
    pace = pace_of(people.tracks, instants.at(np.unique(people.tracks.frame)))
    ranked = [
        (_conflict(instants, paths[person.number], paths[number], pace), similarity, number)
        for similarity, number in sorted(zip(alike.tolist(), sets.person.tolist(), strict=True), reverse=True)
        if number != person.number
    ]
    ranked = sorted(ranked, key=lambda entry: entry[0] is not None)[:MOST_MATCHES]
    uuids = dict(sequence.identities.filter(number__in=[entry[2] for entry in ranked]).values_list("number", "uuid"))
    matches = [
        Match(uuids[number], similarity, conflict, _shown(samples[samples.person == number]))
        for conflict, similarity, number in ranked
        if number in uuids
    ]
    return Found(model, _shown(samples[samples.person == person.number]), matches, not_compared)


def crop_records(samples: Samples) -> list[dict[str, float]]:
    """What the route for crops needs to cut each."""
    columns = (samples.camera, samples.frame, *samples.feet.T, samples.height_m)
    names = ("camera", "frame", "x", "y", "z", "height")
    return [dict(zip(names, row, strict=True)) for row in zip(*(column.tolist() for column in columns), strict=True)]


@cached(LRUCache(maxsize=2), lock=threading.Lock())
def _people(
    sequence: Sequence, store: cache.EmbeddingStore, version: int, _revision: int, _classes: tuple[str, ...]
) -> People:
    return people_of(sequence, _read(store, version))


@cached(LRUCache(maxsize=1), lock=threading.Lock())
def _read(store: cache.EmbeddingStore, _version: int) -> Embedded:
    """Every edit changes whose they are, but not the embeddings."""
    return store.read()


def _conflict(instants: Instants, ours: Tracks, theirs: Tracks, pace: Pace) -> str | None:
    times, other_times = instants.times_of(ours.frame), instants.times_of(theirs.frame)
    if within_reach(times, ours.cuboids.position, other_times, theirs.cuboids.position, pace):
        return None
    return "two_places" if len(np.intersect1d(ours.frame, theirs.frame)) else "too_far"


def _turns(samples: Samples) -> Ints:
    """Each person's samples numbered from 0, the cameras taking turns, and the clearest of each camera first."""
    person = np.unique(samples.person, return_inverse=True)[1]
    cost = np.round(samples.hidden * 5) + np.random.default_rng(0).random(len(samples))
    return rank_within(person, rank_within(person * (samples.camera.max() + 1) + samples.camera, cost) + cost / 10)


def _shown(samples: Samples) -> list[dict[str, float]]:
    return crop_records(samples[_turns(samples) < _CROPS_SHOWN])
