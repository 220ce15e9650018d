"""Where points are in the world, as far as that is given: typed, on a floor plan, or in a point cloud."""

from itertools import combinations

import numpy as np

from calibration.arrays import Floats
from calibration.solving.marks import Marks

# Points whose spread across their main direction is less than this share of that along it lie in a line.
_THIN = 0.04


class Undetermined(Exception):
    """The marks do not say enough yet. The message tells what to add."""


def in_a_line(points: Floats) -> bool:
    spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return bool(spreads[1] <= _THIN * spreads[0])


def known_positions(marks: Marks) -> dict[int, Floats]:
    """Metres, by point."""
    typed = {point.id: np.array(point.world, float) for point in marks.points if point.world}
    # A picture's rows run downwards, and the world's y runs up the plan.
    plan = {point.id: np.array([point.plan[0], -point.plan[1], 0.0]) for point in marks.points if point.plan}
    cloud = {point.id: np.array(point.cloud, float) for point in marks.points if point.cloud}
    if bool(typed) + bool(plan) + bool(cloud) > 1:
        raise Undetermined(
            "Typed coordinates, the floor plan and the point cloud each have a world of their own. Use one of them."
        )
    if plan:
        if raised := [point.id for point in marks.points if point.plan and point.kind == "raised"]:
            raise Undetermined(f"The plan cannot say how high point {raised[0]} is. Take it off the plan.")
        origin, scale = next(iter(plan.values())), _scale(marks, plan, "on the plan")
        return {number: (position - origin) * scale for number, position in plan.items()}
    return _levelled(marks, cloud) if cloud else typed


def _scale(marks: Marks, positions: dict[int, Floats], where: str) -> float:
    lengths = [length for length in marks.lengths if length.start in positions and length.end in positions]
    apart = sum(float(np.linalg.norm(positions[length.start] - positions[length.end])) for length in lengths)
    if not apart:
        raise Undetermined(f"The scale is unknown. Give the measured length between two points that are {where}.")
    return sum(length.metres for length in lengths) / apart


def _levelled(marks: Marks, cloud: dict[int, Floats]) -> dict[int, Floats]:
    """The first floor point is the origin, and x runs to the next. The cloud's middle, its origin, is above."""
    floor = np.array([cloud[point.id] for point in marks.points if point.cloud and point.kind != "raised"])
    if len(floor) < 3 or in_a_line(floor):
        raise Undetermined("The cloud's floor is unknown. Pick three floor points in it, far apart and not in a line.")
    middle = floor.mean(axis=0)
    up = np.linalg.svd(floor - middle)[2][2]
    up = -up if up @ middle > 0 else up
    flat = floor - np.outer((floor - middle) @ up, up)
    along = next(end - start for start, end in combinations(flat, 2) if np.linalg.norm(end - start) > 1e-9)
    along /= np.linalg.norm(along)
    world_from_cloud = np.array([along, np.cross(up, along), up]) * _scale(marks, cloud, "in the cloud")
    return {number: world_from_cloud @ (position - flat[0]) for number, position in cloud.items()}
