"""Drawing an audit's checks, and what each shows. Nothing of a model's opinion goes in: no score, and no state."""

import threading
from typing import Any

import numpy as np
import shapely
from cachetools import LRUCache, cached
from django.db.models import QuerySet

from annotator.apps.audits import classes
from annotator.apps.audits.models import Audit
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import Segment
from annotator.apps.review.cards import best_crops, points_of, spread, views_of
from annotator.apps.sequences.selectors import footage_of
from annotator.data.tables import Tracks
from annotator.vision.audit import patches
from annotator.vision.audit.estimation import Unit
from annotator.vision.audit.sampling import REACH_S, Sample, TrackStretch
from calibration.arrays import Ints

_CLIP_FRAMES, _CLIP_CAMERAS, _CROPS = 11, 2, 3
_NEIGHBOURS_M = 4.0


class Checks:
    """Of an audit that is not stale. Read them at one moment of the database."""

    def __init__(self, audit: Audit) -> None:
        self._audit, self._sequence, self._footage = audit, audit.sequence, footage_of(audit.sequence)
        self._key = audit.sequence.key, audit.pk, labels.revision_of(audit.sequence)
        instants = self._footage.instants.between(audit.first, audit.last)
        self._sample = Sample(
            audit.seed, instants, labels.spans_of(classes.segments_of(audit, audit.first, audit.last))
        )

    def _segments(self, first: int, last: int) -> QuerySet[Segment]:
        return labels.segments_of(self._sequence, first, last)

    def _checked_at(self, frame: int) -> Tracks:
        rows = self._labels_in(np.array([frame]))
        return rows[rows.has_class(classes.labels_of(self._audit).__contains__)]

    def _labels_in(self, frames: Ints) -> Tracks:
        """Of every class. It reads nothing in between frames that are far apart."""
        instants = self._footage.instants
        groups = np.split(frames, np.flatnonzero(np.diff(instants.times_of(frames)) > REACH_S) + 1)
        return Tracks.concatenate(
            [labels.tracks_at(self._segments(*each[[0, -1]].tolist()), instants, instants.at(each)) for each in groups]
        )

    def stretch(self, index: int) -> TrackStretch:
        return self._sample.stretch(index, self._checked_at)

    def patch(self, index: int) -> tuple[int, patches.Outline]:
        frame, number = self._sample.patch(index, len(self._audit.patches))
        return frame, self._audit.patches[number]

    # Each is asked for twice: while it waits, and when it is next.
    @cached(LRUCache(32), key=lambda self, *check: (*self._key, *check), lock=threading.Lock())
    def shown(self, unit: Unit, index: int) -> dict[str, Any]:
        evidence = self._of_stretch(self.stretch(index)) if unit is Unit.STRETCH else self._of_patch(*self.patch(index))
        return {"unit": unit, "index": index, "subjects": [], "outline": [], **evidence}

    def _of_stretch(self, stretch: TrackStretch) -> dict[str, Any]:
        frames = np.union1d(stretch.frames[spread(len(stretch.frames), _CLIP_FRAMES)], [stretch.frame])
        crowd = self._labels_in(np.union1d(frames, [stretch.other]))
        rows = crowd[crowd.id == stretch.number]
        seen, in_clip = views_of(self._sequence, rows, crowd), np.isin(rows.frame, frames)
        parts = {
            "Before": in_clip & (rows.frame < stretch.frame),
            "Checked": rows.frame == stretch.frame,
            "After": in_clip & (rows.frame > stretch.frame),
            "Elsewhere": ~in_clip,
        }
        subjects = [
            {"title": title, "first": rows.frame[own][0], "last": rows.frame[own][-1]}
            | {"crops": best_crops(rows[own], seen[own], _CROPS)}
            for title, own in parts.items()
            if own.any()
        ]
        merit, clip = seen[in_clip].mean(axis=0), crowd[np.isin(crowd.frame, frames)]
        places = rows.cuboids.position[in_clip][np.searchsorted(frames, clip.frame)]
        near = np.linalg.norm(clip.cuboids.position - places, axis=1) < max(_NEIGHBOURS_M, 2 * rows.cuboids.size[0, 0])
        return {
            "classes": classes.audited_as(self._sequence, rows.class_name[:1]),
            "frame": stretch.frame,
            "frames": frames.tolist(),
            "cameras": [camera for camera in np.argsort(-merit)[:_CLIP_CAMERAS].tolist() if merit[camera] > 0],
            "subjects": subjects,
            "figures": _figures(clip[np.isin(clip.id, clip.id[near])], {stretch.number: "a"}),
        }

    def _of_patch(self, frame: int, outline: patches.Outline) -> dict[str, Any]:
        footage, people = self._footage, self._checked_at(frame)
        inside = shapely.intersects_xy(patches.shape_of(outline), people.cuboids.position[:, :2])
        has_picture = [
            recording is not None and footage.pictures_at(camera, np.array([frame]))[0] >= 0
            for camera, recording in enumerate(footage.recordings)
        ]
        return {
            "classes": classes.classes_of(self._audit),
            "frame": frame,
            "frames": [frame],
            "cameras": patches.views_of(footage.cameras, outline, np.array(has_picture)),
            "outline": outline,
            "figures": _figures(people, dict.fromkeys(people.id[inside].tolist(), "b")),
        }


def _figures(rows: Tracks, roles: dict[int, str]) -> list[dict[str, Any]]:
    return [
        {"role": roles.get(number, "other"), "suggested": False, "number": number, "points": points_of(track)}
        for number, track in rows.by_id()
    ]
