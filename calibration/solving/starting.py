"""Rough cameras for the adjustment to start from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from calibration.arrays import Bools, Floats, Ints
from calibration.solving.optics import pixels_of, rays_of
from calibration.solving.problem import LEAST_POINTS, MarkedView, Problem

# Focal lengths in long sides of the picture, each with a k1 that such a lens may have.
_LENSES = [(0.3, 0.0), (0.45, 0.0), (0.45, -0.2), (0.65, 0.0), (0.65, -0.2), (1.0, 0.0), (1.6, 0.0), (2.8, 0.0), (5, 0)]
_FIRST_LENSES = [(0.35, 0.0), (0.55, -0.15), (0.9, 0.0), (1.5, 0.0), (2.6, 0.0)]
_PITCHES_DEG = (5, 11, 19, 30, 45, 65, 88)
# A point this share of the picture away from a rough camera's projection is taken for a wrong one.
_ROUGH = 0.03


@dataclass(frozen=True, eq=False)
class Start:
    """Metres from the problem's origin or, where nothing anchors the world, heights of the first camera."""

    # By view.
    rotations: Floats
    centres: Floats
    # By lens.
    lenses: Floats
    # By point: x, y, z and a person's height.
    points: Floats


@dataclass(frozen=True, eq=False)
class _Pose:
    rotation: Floats
    centre: Floats
    lens: Floats

    def rays(self, pixels: Floats) -> Floats:
        return np.asarray(rays_of(self.lens[None], pixels) @ self.rotation)


def starts(problem: Problem) -> Iterator[Start]:
    """With known points, each camera follows from them. Without, every tilt and lens of the first one is tried."""
    if problem.anchored:
        found = [_chain(problem, [], _LENSES), *(_chain(problem, [], [lens]) for lens in _FIRST_LENSES)]
        yield from filter(None, found)
        return
    first, clicks = problem.views[0], problem.clicks
    on_floor = clicks.pixel[(clicks.view == 0) & ~clicks.head & ~problem.raised[clicks.point]]
    for lens, pitch, roll in product(_FIRST_LENSES, _PITCHES_DEG, (0, 90, 180, 270)):
        rotation = Rotation.from_euler("xz", [90 + pitch, roll], degrees=True).as_matrix()
        pose = _Pose(rotation, np.array([0.0, 0, 1]), first.lens_row(*lens))
        if (pose.rays(on_floor)[:, 2] < -0.01).mean() > 0.85 and (start := _chain(problem, [pose], [lens])):
            yield start


def _chain(problem: Problem, poses: list[_Pose], lenses: Sequence[tuple[float, float]]) -> Start | None:
    clicks, chosen = problem.clicks, {view.lens: pose.lens for view, pose in zip(problem.views, poses, strict=False)}
    for index, view in list(enumerate(problem.views))[len(poses) :]:
        rows = [chosen[view.lens]] if view.lens in chosen else [view.lens_row(*lens) for lens in lenses]
        pose: _Pose | None
        if view.kept:
            pose = _Pose(view.kept.R, view.kept.centre - problem.origin, rows[0])
        else:
            positions, located = _locate(problem, poses)
            own = (clicks.view == index) & ~clicks.head & located[clicks.point]
            pose = _resect(view, rows[:1] if view.given else rows, positions[clicks.point[own]], clicks.pixel[own])
        if pose is None:
            return None
        poses.append(pose)
        chosen[view.lens] = pose.lens
    positions = _locate(problem, poses)[0]
    heights = np.zeros(len(positions))
    for index, pose in enumerate(poses):
        own = (clicks.view == index) & clicks.head
        rays, feet = pose.rays(clicks.pixel[own]), positions[clicks.point[own]] - pose.centre
        reach = (feet[:, :2] * rays[:, :2]).sum(axis=1) / ((rays[:, :2] ** 2).sum(axis=1) + 1e-9)
        heights[clicks.point[own]] = reach * rays[:, 2] - feet[:, 2]
    rotations, centres = np.array([pose.rotation for pose in poses]), np.array([pose.centre for pose in poses])
    return Start(rotations, centres, np.array([chosen[row] for row in sorted(chosen)]), np.c_[positions, heights])


def _locate(problem: Problem, poses: Sequence[_Pose]) -> tuple[Floats, Bools]:
    """Each point where the rays of the cameras placed so far pass nearest, and which points that determines."""
    clicks, count = problem.clicks, len(problem.points)
    information, pull, views = np.zeros((count, 3, 3)), np.zeros((count, 3)), np.zeros(count)
    for index, pose in enumerate(poses):
        own = (clicks.view == index) & ~clicks.head
        rays, rows = pose.rays(clicks.pixel[own]), clicks.point[own]
        across = np.eye(3) - rays[:, :, None] * rays[:, None]
        information[rows] += across
        pull[rows] += across @ pose.centre
        views[rows] += 1
    information[~problem.raised, 2, 2] += 1e9
    positions = np.linalg.solve(information + 1e-9 * np.eye(3), pull[..., None])[..., 0]
    positions[~problem.raised, 2] = 0
    return np.where(problem.known[:, None], problem.given, positions), problem.known | (views > problem.raised)


def _resect(view: MarkedView, lenses: Sequence[Floats], positions: Floats, pixels: Floats) -> _Pose | None:
    """The lens and pose that bring the most points near their clicks."""
    best, least = None, np.inf
    for lens in lenses:
        rays = rays_of(lens[None], pixels)
        ideal = rays[:, :2] / np.maximum(rays[:, 2:], 0.05)
        for rows in _subsets(positions, ideal, _ROUGH * max(view.size) / np.exp(lens[0])):
            try:
                _, turns, shifts, _ = cv2.solvePnPGeneric(
                    positions[rows], ideal[rows], np.eye(3), np.zeros(4), flags=cv2.SOLVEPNP_SQPNP
                )
            except cv2.error:
                continue
            for turn, shift in zip(turns, shifts, strict=True):
                rotation = np.asarray(cv2.Rodrigues(turn)[0], float)
                centre = -rotation.T @ shift.ravel()
                misses = np.linalg.norm(pixels_of(lens[None], (positions - centre) @ rotation.T) - pixels, axis=1)
                if (cost := np.log1p((misses / (_ROUGH / 3 * max(view.size))) ** 2).sum()) < least:
                    best, least = _Pose(rotation, centre, lens), cost
    return best


def _subsets(positions: Floats, ideal: Floats, tolerance: float) -> Iterator[Ints]:
    """All the points and, where there are enough to outvote a wrong one, those that RANSAC keeps."""
    yield np.arange(len(positions))
    if len(positions) > LEAST_POINTS + 1:
        try:
            found, _, _, agreeing = cv2.solvePnPRansac(
                positions, ideal, np.eye(3), np.zeros(4), None, None, False, 30, tolerance, flags=cv2.SOLVEPNP_AP3P
            )
        except cv2.error:
            return
        if found and LEAST_POINTS <= len(agreeing) < len(positions):
            yield np.asarray(agreeing, np.int64).ravel()
