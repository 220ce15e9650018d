"""A run's tracks as its tracker gave them, whatever people then make of them."""

import threading
from dataclasses import dataclass, replace

import numpy as np
from cachetools import LRUCache, cached
from django.db.models import Count

from annotator.apps.accounts.labelling import current_name
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import Keyframe, State
from annotator.apps.runs.models import Run
from annotator.apps.sequences import selectors as sequences
from annotator.data.columns import rows_by
from annotator.data.tables import Instants, Tracks
from annotator.vision.metrics.report import in_region
from calibration.arrays import Ints
from calibration.cuboid import Cuboids, wrap_angle
from calibration.similarity import Similarity, world_move
from calibration.table import Table


@dataclass(frozen=True, eq=False)
class _Stored(Table):
    tracks: Tracks
    # Numbers the unbroken stretches of the tracks. Nothing is interpolated from one to another.
    segment: Ints


def save_output(run: Run, tracks: Tracks, tracked: Ints) -> None:
    """A track is broken where it has no row in one of the `tracked` frames."""
    segments = list(tracks.stretches(tracked))
    numbers = np.repeat(np.arange(len(segments)), [len(each) for each in segments])
    run.output.add(_Stored(Tracks.concatenate(segments), numbers).columns())


def output_at(run: Run, wanted: Instants) -> Tracks:
    """The rows in the region, interpolated between the frames that were tracked, as the run's proposals were.

    Their classes have their present names.
    """
    if not len(wanted):
        return Tracks.empty()
    stored = _Stored.from_columns(run.output.read(*run.output.widened(*wanted.frame[[0, -1]].tolist())))
    instants, ground = sequences.instants_of(run.sequence), sequences.current_ground(run.sequence_id)
    tracks, parts = in_the_labels_world(run, stored.tracks), []
    for segment in (tracks[rows] for rows in rows_by(stored.segment)):
        parts.append(segment.interpolated(instants, wanted.between(*segment.frame[[0, -1]]), ground))
    rows = in_region(run.sequence.region, Tracks.concatenate(parts).in_frame_order())
    return rows.with_classes({key: current_name(run.sequence.project, name) for key, name in rows.classes.items()})


def in_the_labels_world(run: Run, rows: Tracks) -> Tracks:
    """A later calibration may have other coordinates. The run is only shifted, turned and scaled: its errors stay."""
    if not sequences.versions_unlike(run.calibration) or not (move := _move(run, labels.revision_of(run.sequence))):
        return rows
    cuboids = rows.cuboids
    moved = Cuboids(move.apply(cuboids.position), cuboids.size, wrap_angle(cuboids.yaw + move.turn))
    return replace(rows, cuboids=moved)


@cached(LRUCache(maxsize=8), key=lambda run, revision: (run.key, revision), lock=threading.Lock())
def _move(run: Run, revision: int) -> Similarity | None:
    """To the calibration that most of the labels were placed under. `revision` only keeps the cache true."""
    own = labels.segments_of(run.sequence, run.first, run.last).exclude(state=State.PROPOSED)
    counts = Keyframe.objects.filter(segment__in=own).values_list("calibration_version").annotate(count=Count("pk"))
    if not (usual := counts.order_by("-count", "-calibration_version").first()):
        return None
    theirs = run.sequence.calibrations.get(version=usual[0])
    return world_move(sequences.rig_of(run.calibration), sequences.rig_of(theirs))
