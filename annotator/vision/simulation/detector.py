"""A simulated detector. Until they are returned, boxes are left, top, right, bottom."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit, ndtr

from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.simulation.flaws import Flaws
from annotator.vision.simulation.pedestrians import NO_OBSTACLES
from annotator.vision.simulation.visibility import BANDS, Sight, body_boxes, look
from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera
from calibration.cuboid import Cuboids
from calibration.table import Table

NOBODY = -1


@dataclass(frozen=True, eq=False)
class _Boxes(Table):
    instant: Ints
    corners: Annotated[Floats, 4]
    # The detector's confidence as log odds.
    confidence: Floats
    # A row of the tracks, or NOBODY.
    source: Ints


def observe(
    rng: np.random.Generator,
    cameras: Sequence[Camera],
    instants: Instants,
    tracks: Tracks,
    obstacles: Floats = NO_OBSTACLES,
    flaws: Flaws | None = None,
) -> Detections:
    """The boxes that a detector would draw on `tracks`, in frame order. `obstacles` are rows of x, y and radius."""
    return observe_with_sources(rng, cameras, instants, tracks.in_frame_order(), obstacles, flaws or Flaws())[0]


def observe_with_sources(
    rng: np.random.Generator,
    cameras: Sequence[Camera],
    instants: Instants,
    tracks: Tracks,
    obstacles: Floats,
    flaws: Flaws,
) -> tuple[Detections, Ints]:
    """Also, for each box, the row of `tracks` (which are in frame order) that it shows, or NOBODY."""
    if not len(tracks):
        return Detections.empty(), np.empty(0, np.int64)
    detector = _Detector(rng, instants, tracks, obstacles, flaws)
    views = detector.from_the_ground(cameras) if flaws.multi_view else [detector.view(camera) for camera in cameras]
    parts, sources = [], []
    for index, (camera, boxes) in enumerate(zip(cameras, views, strict=True)):
        corners = np.clip(boxes.corners, 0, [camera.width - 1, camera.height - 1] * 2)
        size = corners[:, 2:] - corners[:, :2]
        score = expit(boxes.confidence) ** flaws.score_power
        # Whoever publishes boxes without scores has already cut the doubtful ones.
        confident = score >= flaws.least_score if flaws.scored else boxes.confidence > flaws.least_score
        kept = (size > 3).all(axis=1) & confident
        score = score if flaws.scored else np.ones(len(score))
        frame = instants.frame[boxes.instant]
        parts.append(Detections(frame, np.full(len(frame), index), np.c_[corners[:, :2], size], score)[kept])
        sources.append(boxes.source[kept])
    detections = Detections.concatenate(parts)
    order = np.lexsort((detections.box[:, 0], detections.camera, detections.frame))
    return detections[order], np.concatenate(sources)[order]


class _Detector:
    def __init__(
        self, rng: np.random.Generator, instants: Instants, tracks: Tracks, obstacles: Floats, flaws: Flaws
    ) -> None:
        self.rng, self.obstacles, self.flaws = rng, obstacles, flaws
        self.bodies, self.frame_count = tracks.cuboids, len(instants)
        self.kinds = tracks.class_name
        self.instant = np.searchsorted(instants.frame, tracks.frame)
        self.time = instants.time[self.instant] - instants.time[0]
        self.person = np.unique(tracks.id, return_inverse=True)[1]
        self.velocity = np.zeros((len(tracks), 3))
        for person in range(self.person.max() + 1):
            if len(rows := np.flatnonzero(self.person == person)) > 1:
                self.velocity[rows] = np.gradient(self.bodies.position[rows], self.time[rows], axis=0)
        count = rng.poisson(flaws.fixed_boxes / 2)
        spots = rng.uniform(self.bodies.position.min(axis=0), self.bodies.position.max(axis=0), (count, 3)) * [1, 1, 0]
        self.props = Cuboids(spots, rng.uniform([0.3, 0.3, 0.7], [0.8, 0.8, 2.1], (count, 3)), np.zeros(count))
        phase = 5.8 * self.time + rng.uniform(0, np.pi, self.person.max() + 1)[self.person]
        self.stride_m = 0.4 * np.abs(np.sin(phase)) * np.minimum(np.linalg.norm(self.velocity, axis=1), 1.5)

    def view(self, camera: Camera) -> _Boxes:
        rng, flaws = self.rng, self.flaws
        late_s = rng.normal(0, flaws.clock_error_s)
        bodies = replace(self.bodies, position=self.bodies.position + late_s * self.velocity)
        whole, inside = body_boxes(camera, bodies, self.stride_m, self.kinds)
        rows = np.flatnonzero(inside)
        whole = whole[rows]
        sight = look(camera, whole, bodies[rows], self.instant[rows], self.obstacles)
        visible = sight.visible.mean(axis=(1, 2))
        height_px = (whole[:, 2:] - whole[:, :2]).max(axis=1, initial=0)

        ease = np.minimum((visible - flaws.least_visible) * 9, 4 * np.log(height_px / flaws.least_height_px))
        found = ease + 0.8 * self._slow_noise(rows, flaws.run_s) + rng.normal(0, 0.6, len(rows)) > 0
        found &= (visible > 0.05) & self._not_missed(rows, flaws.miss_share * rng.lognormal(0, 0.4))
        confidence = 0.8 + 0.7 * ease + 0.8 * self._slow_noise(rows, 2.0) + rng.normal(0, 0.7, len(rows))

        corners = self._seen_part(whole, sight, rows)
        merges = (sight.hidden_by >= 0) & ~found & (ndtr(self._slow_noise(rows, 1.0)) < flaws.merge_share)
        merges &= height_px > 0.75 * height_px[sight.hidden_by]
        front = sight.hidden_by[merges]
        corners[front, :2] = np.minimum(corners[front, :2], whole[merges, :2])
        corners[front, 2:] = np.maximum(corners[front, 2:], whole[merges, 2:])

        noise = np.column_stack([self._slow_noise(rows, 1.0) for _ in range(4)]) + rng.standard_t(4, (len(rows), 4))
        spread_px = (
            0.6
            * np.hypot(flaws.jitter * height_px, flaws.jitter_px * camera.height / 1080 + 0.3)
            * (2.5 - 1.5 * visible)
        )
        corners += noise * spread_px[:, None] + height_px[:, None] * flaws.padding * [-1, -1, 1, 1]
        true = _Boxes(self.instant[rows], corners, confidence, rows)[found]
        hardness = 1 - visible + np.minimum(10 * spread_px / height_px, 1) ** 2
        return _Boxes.concatenate([true, self._duplicates(true, hardness[found]), self._false_boxes(camera, whole)])

    def from_the_ground(self, cameras: Sequence[Camera]) -> list[_Boxes]:
        """Here a miss, an error or a ghost is the same in every view."""
        rng, everyone = self.rng, np.arange(len(self.time))
        # Its peaks run together where people walk close.
        apart = np.c_[self.bodies.position[:, :2], 100.0 * self.instant]
        crowded = KDTree(apart).query_ball_point(apart, 0.9, return_length=True) > 1
        found = np.flatnonzero(self._not_missed(everyone, self.flaws.miss_share * np.where(crowded, 1.2, 0.3)))
        haunted = np.flatnonzero(~self._not_missed(everyone, rng.uniform(0, 0.2) ** 2, run_s=0.3))
        rows = np.r_[found, haunted]
        error_m = rng.standard_t(5, (len(rows), 2)) * (0.03 + 3 * self.flaws.jitter)
        error_m[len(found) :] = rng.normal(0, 1.2, (len(haunted), 2))
        size = np.tile([rng.uniform(0.35, 0.6)] * 2 + [rng.uniform(1.7, 1.85)], (len(rows), 1))
        position = (self.bodies.position[rows] + np.c_[error_m, np.zeros(len(rows))]) * [1, 1, 0]
        source = np.r_[found, np.full(len(haunted), NOBODY)]
        confidence = rng.normal(np.where(source == NOBODY, 1.5, 3.5), 1)
        views = []
        for camera in cameras:
            corners, inside = Cuboids(position, size, np.zeros(len(rows))).boxes_in(camera)
            inside &= np.linalg.norm(position - camera.centre, axis=1) > 2
            views.append(_Boxes(self.instant[rows], corners, confidence, source)[inside])
        return views

    def _slow_noise(self, rows: Ints, period_s: float) -> Floats:
        """Standard normal noise that a person keeps for about `period_s`."""
        knots = self.rng.normal(size=(self.person.max() + 1, int(self.time[-1] / period_s) + 3))
        person = self.person[rows]
        place = self.time[rows] / period_s + self.rng.random(len(knots))[person]
        knot, turn = place.astype(int), place % 1 * np.pi / 2
        return np.asarray(knots[person, knot] * np.cos(turn) + knots[person, knot + 1] * np.sin(turn))

    def _not_missed(self, rows: Ints, miss_share: float | Floats, run_s: float | None = None) -> Bools:
        luck = 0.9 * self._slow_noise(rows, run_s or self.flaws.run_s) + self.rng.normal(0, 0.436, len(rows))
        return np.asarray(ndtr(luck) >= miss_share)

    def _seen_part(self, whole: Floats, sight: Sight, rows: Ints) -> Floats:
        corners, size = whole.copy(), whole[:, 2:] - whole[:, :2]
        tight = ndtr(self._slow_noise(rows, 1.0)) < self.flaws.hidden_feet_share
        bands, columns = sight.visible.mean(axis=2) > 0.3, sight.visible.mean(axis=1) > 0.2
        hidden_bands = bands[:, ::-1].argmax(axis=1)
        hidden_share = (hidden_bands + (hidden_bands > 0) * self.rng.uniform(-0.7, 0.3, len(rows))) / BANDS
        corners[:, 3] -= tight * size[:, 1] * hidden_share
        corners[:, 0] += tight * size[:, 0] * 0.2 * columns.argmax(axis=1)
        corners[:, 2] -= tight * size[:, 0] * 0.2 * columns[:, ::-1].argmax(axis=1)
        return corners

    def _duplicates(self, true: _Boxes, hardness: Floats) -> _Boxes:
        """Mostly on people who are small or partly hidden, where a detector tries several extents, down to a head."""
        share = self.flaws.duplicate_share * (1 if self.flaws.scored else 0.4) * (0.4 + 3 * hardness)
        again = np.concatenate([np.flatnonzero(~self._not_missed(true.source, share / n, run_s=0.5)) for n in (1, 3)])
        corners, count = true.corners[again], len(again)
        size = np.tile(corners[:, 2:] - corners[:, :2], 2)
        corners = (
            corners
            + size * self.rng.normal(0, [0.3, 0.07, 0.3, 0.1], corners.shape) * self.rng.random((count, 1)) * 1.5
        )
        corners[:, 3] -= size[:, 3] * self.rng.uniform(-0.6, 0.8, count).clip(0)
        confidence = self.rng.normal(self.rng.uniform(-0.8, 1.2), 1.4, count)
        return _Boxes(true.instant[again], corners, confidence, np.full(count, NOBODY))

    def _false_boxes(self, camera: Camera, people: Floats) -> _Boxes:
        rng, count = self.rng, self.frame_count
        fixed, stray = rng.poisson(self.flaws.fixed_boxes), rng.poisson(self.flaws.stray_boxes * count)
        height = camera.height * np.exp(rng.uniform(np.log(0.03), np.log(0.4), fixed + stray))
        feet = rng.random((fixed + stray, 2)) * [camera.width, camera.height]
        if len(people):
            # The hard ones are about as large as a person would be there.
            like, hard = people[rng.integers(len(people), size=len(height))], rng.random(len(height)) < 0.5
            height[hard] = ((like[:, 3] - like[:, 1]) * rng.uniform(0.4, 1.15, len(height)))[hard]
            feet[hard, 1] = like[hard, 3]
        half_width = height * rng.uniform(0.13, 0.4, len(height))
        corners = np.c_[feet[:, 0] - half_width, feet[:, 1] - height, feet[:, 0] + half_width, feet[:, 1]]
        # Some are one thing in the world, such as a tripod or a sign, which may fool several cameras.
        props, inside = body_boxes(camera, self.props, np.zeros(len(self.props)))
        props = props[inside & (rng.random(len(props)) < 0.45)]
        corners, height, fixed = np.r_[props, corners], np.r_[props[:, 3] - props[:, 1], height], fixed + len(props)

        instant, thing = np.nonzero(rng.random((count, fixed)) < rng.uniform(0.2, 1.2, fixed))
        instant, thing = np.r_[instant, rng.integers(count, size=stray)], np.r_[thing, fixed + np.arange(stray)]
        corners = corners[thing] + rng.normal(0, self.flaws.jitter, (len(thing), 4)) * height[thing, None]
        confidence = rng.normal(0, 1.2, len(height))[thing] + rng.normal(0, 0.6, len(thing))
        return _Boxes(instant, corners, confidence, np.full(len(thing), NOBODY))
