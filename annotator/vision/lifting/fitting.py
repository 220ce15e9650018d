"""Cuboids for tracks of boxes, by the trackers' own fits: one for people, and one for whole bodies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from annotator.data.classes import ObjectClass
from annotator.data.columns import rows_by
from annotator.data.tables import Detections
from annotator.vision.lifting.agreement import agreeing
from annotator.vision.lifting.centres import Centres
from annotator.vision.lifting.views import Views
from annotator.vision.tracking.bodies.fit import BodyFit
from annotator.vision.tracking.bodies.paths import Paths
from annotator.vision.tracking.bodies.sightings import Priors, Sightings
from annotator.vision.tracking.measurement.boxes import measure
from annotator.vision.tracking.measurement.noise import NoiseModel
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.measurement.triangulation import fit_people
from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera, ground_of
from calibration.cuboid import Cuboids, headings_of_walk
from calibration.table import Table

_STATES_AT_ONCE = 10_000
# Drawn boxes hold raised arms, and children.
_HEIGHT_SIGMA_M = 0.3


@dataclass(frozen=True, eq=False)
class Lifted(Table):
    """One row for each track and frame that has a box, in track order."""

    track: Ints
    instant: Ints
    cuboids: Cuboids
    # (n, cameras): those with a box that the cuboid is fitted to, and those with a box that is somewhere else.
    used: Annotated[Bools, 0]
    outvoted: Annotated[Bools, 0]


def lift(
    cameras: Sequence[Camera], times: Floats, views: Views, classes: Sequence[ObjectClass], airborne: Bools
) -> Lifted:
    """The views are in track order. `classes` and `airborne` have an entry for each track."""
    ground, size, state = ground_of(cameras), np.array([each.size for each in classes], float), views.state
    centres = Centres.of(views.tangents, size[views.track], ground.smoothed, ~airborne[views.track])
    kept, first = agreeing(views, centres, times), np.flatnonzero(np.diff(state, prepend=-1))
    used, outvoted = np.zeros((2, len(first), len(cameras)), bool)
    used[state[kept], views.camera[kept]], outvoted[state[~kept], views.camera[~kept]] = True, True
    track, instant, views, state = views.track[first], views.instant[first], views[kept], state[kept]

    centre = centres[kept].fused(state)
    position, flies = ground.under(centre[:, :2]), airborne[track]
    position[flies, 2] = np.maximum(position[:, 2], centre[:, 2] - size[track, 2] / 2)[flies]
    cuboids = Cuboids(position, size[track], np.zeros(len(track)))
    for kind in dict.fromkeys(classes):
        rows = np.flatnonzero(np.array([each == kind for each in classes])[track] & ~flies)
        batch = np.searchsorted(track[rows], track[rows]) // _STATES_AT_ONCE
        for own in (rows[part] for part in rows_by(batch)):
            seen = views[np.isin(state, own)]
            fitted = (_people if kind.person else _bodies)(cameras, times, seen, cuboids[own], kind)
            for name, column in vars(fitted).items():
                getattr(cuboids, name)[own] = column
    return Lifted(track, instant, cuboids, used, outvoted)


def _people(cameras: Sequence[Camera], times: Floats, views: Views, start: Cuboids, kind: ObjectClass) -> Cuboids:
    rig, state = Rig([replace(camera, ignored=()) for camera in cameras]), views.state
    # Each state counts as a frame of its own, so that two people with the very same box both keep it.
    boxes = measure(rig, Detections(state, views.camera, views.box, np.ones(len(views))), state)
    boxes = NoiseModel.unknown(len(cameras)).correct(rig, boxes)
    fit, _ = fit_people(boxes, boxes.instant, len(start), kind.size[2], _HEIGHT_SIGMA_M)
    seen = np.bincount(boxes.instant, minlength=len(start)) > 0
    place = np.where(seen[:, None], fit.state[:, :2] + rig.origin[:2], start.position[:, :2])
    first, size, yaw = np.flatnonzero(np.diff(state, prepend=-1)), start.size.copy(), start.yaw.copy()
    for rows in rows_by(views.track[first]):
        size[rows, 2] = np.median(fit.state[rows, 2]).clip(kind.size[2] / 3, kind.size[2] * 1.5)
        headings = headings_of_walk(times[views.instant[first[rows]]], place[rows])
        yaw[rows] = 0 if headings is None else headings
    return Cuboids(rig.ground.under(place), size, yaw)


def _bodies(cameras: Sequence[Camera], times: Floats, views: Views, start: Cuboids, kind: ObjectClass) -> Cuboids:
    count, first = len(views), np.flatnonzero(np.diff(views.state, prepend=-1))
    owner = np.unique(views.track, return_inverse=True)[1]
    number, instant = owner[first], views.instant[first]
    yaw = np.concatenate([_headings(start.position[rows, :2], kind.size[0]) for rows in rows_by(number)])
    paths = Paths(number, instant, np.c_[start.position[:, :2], np.zeros(len(start)), yaw, start.size]).filled(times)
    certain = np.ones(count), np.ones((count, 1), bool), np.zeros(count, np.int64)
    sightings = Sightings(np.arange(count), views.instant, views.camera, views.box, *certain, views.tangents)
    fit = BodyFit(cameras, times, Priors.of([kind]), sightings, owner, paths).adjusted(2).parked().adapted().parked()
    paths = fit.paths.facing_forwards(times)
    return paths[paths.rows_of(number, instant)].cuboids(ground_of(cameras))


def _headings(path: Floats, length_m: float) -> Floats:
    """Between places that lie a length apart, since a box's jitter says nothing of where its object heads."""
    marks, points = [0], path @ [1, 1j]
    for row, point in enumerate(points.tolist()):
        if abs(point - points[marks[-1]]) > length_m:
            marks.append(row)
    if len(marks) < 2:
        return np.full(len(path), np.angle(points[-1] - points[0]))
    middles = (np.array(marks[1:]) + marks[:-1]) / 2
    return np.asarray(
        np.interp(np.arange(len(path)), middles, np.unwrap(np.angle(np.diff(points[marks])), period=np.pi))
    )
