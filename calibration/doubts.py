"""Signs that a calibration was read right but is wrong: a pose the other way round, another up, another size."""

from collections.abc import Iterator, Sequence

import numpy as np

from calibration.arrays import Bools, Floats
from calibration.camera import AnyCamera, Camera
from calibration.region import Region

INVERTED = "Check the poses: they seem to lead the other way, as from camera to world. If so, give --invert-poses."
_SAMPLES = np.linspace(0.02, 0.98, 25)
_SQUARE = np.stack(np.meshgrid(_SAMPLES, _SAMPLES), axis=-1).reshape(-1, 2)


def ground_seen(camera: Camera) -> Floats:
    """Points (n, 3) of the ground, spread evenly over the picture."""
    points, hits = camera.cast_to_ground(_SQUARE * [camera.width, camera.height])
    return points[hits]


def seem_inverted(
    poses: Sequence[tuple[Floats, Floats]], other_way: Sequence[tuple[Floats, Floats]], on_flat_ground: bool
) -> bool:
    """Whether cameras with these R and t hang as no real ones do, but would with the others. Any unit will do."""

    def hanging(rig: Sequence[tuple[Floats, Floats]]) -> tuple[Bools, Bools, Floats]:
        """Which are above the ground and do not look up, which look steeply down, and their roll in degrees."""
        up = np.array([rotation[:, 2] for rotation, _ in rig])
        heights = -np.einsum("ni,ni->n", up, [shift for _, shift in rig])
        possible = ((heights > 0) | (not on_flat_ground)) & (up[:, 2] < 0.25)
        return possible, up[:, 2] < -0.9, np.degrees(np.arctan2(up[:, 0], -up[:, 1]))

    if not poses:
        return False
    (possible, steep, roll), (other_possible, other_steep, other_roll) = hanging(poses), hanging(other_way)
    # Cameras are also mounted on their side or upside down.
    if possible.all() and (steep | (np.abs((roll + 45) % 90 - 45) < 10)).all():
        is_level = np.abs(other_roll) < 10
        if len(set(np.rint(roll[~steep] / 90) % 4)) < 3 or not is_level.all():
            return False
    usual = possible & (steep | (np.abs(roll) < 20))
    other_usual = other_possible & (other_steep | (np.abs(other_roll) < 20))
    return bool(other_usual.mean() >= 0.8 and other_usual.mean() - usual.mean() >= 0.25)


def doubts_about(cameras: Sequence[AnyCamera], region: Region | None = None) -> Iterator[str]:
    """A sentence for each kind of fault, naming the cameras that have it."""
    faults: dict[str, list[str]] = {}
    placed = [camera for camera in cameras if isinstance(camera, Camera)]
    for camera in cameras:
        if camera.K is not None and (np.abs(camera.K[:2, 2] / [camera.width, camera.height] - 0.5) > 0.35).any():
            fault = "the principal point is far from the middle. Was it calibrated at another picture size?"
            faults.setdefault(fault, []).append(camera.name)
    for camera in placed:
        if fault_of_pose := _fault_of_pose(camera, [other for other in placed if other is not camera], region):
            faults.setdefault(fault_of_pose, []).append(camera.name)
    for fault, names in faults.items():
        more = f" and {len(names) - 6} more" if len(names) > 6 else ""
        yield f"{', '.join(names[:6])}{more}: {fault}"


def _fault_of_pose(camera: Camera, others: list[Camera], region: Region | None) -> str | None:
    advice = "The ground is z = 0 unless it is given; z must be up, and R and t must take the world to the camera."
    ground = ground_seen(camera)
    if camera.centre[2] <= camera.ground.heights(camera.centre):
        return f"it stands on or below the ground. {advice}"
    if (camera.R[1:, 2] > 0.05).all():
        return f"it looks up and hangs upside down, as it would with OpenGL's or Blender's camera axes. {advice}"
    if not len(ground):
        return f"it sees none of the ground. {advice}"
    if region:
        inside = _SQUARE * [region.x1 - region.x0, region.y1 - region.y0] + [region.x0, region.y0]
        inside = camera.ground.under(inside[region.contains(inside)])
        if not (region.contains(ground).any() or camera.sees(inside).any()):
            return "it sees none of the labelled region."
    if others and not any(other.sees(ground).any() for other in others):
        return "no other camera sees any of the ground that it sees."
    return None
