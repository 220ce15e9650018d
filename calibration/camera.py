"""A calibrated camera: world points to pixels, and pixels to rays and the ground."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from calibration.arrays import Bools, Floats
from calibration.ground import FLAT, Ground
from calibration.ignoring import Areas, covers_boxes, redrawn
from calibration.lens import Lens

NEAR_PLANE_M = 0.1
# Pairs of a time on a camera's own clock, rising, and the seconds that are added then, beside its offset.
Drift = tuple[tuple[float, float], ...]


@dataclass(frozen=True, eq=False)
class Camera:
    name: str
    width: int
    height: int
    lens: Lens
    K: Floats
    R: Floats
    t: Floats
    # Seconds added to this camera's own clock to get the scene's.
    time_offset: float = 0.0
    time_drift: Drift = ()
    ignored: Areas = ()
    # What it looks down on. The cameras of one rig share theirs; see `on_ground`.
    ground: Ground = FLAT

    @classmethod
    def looking_at(
        cls, name: str, *, centre: ArrayLike, target: ArrayLike, size: tuple[int, int], focal: float, lens: Lens
    ) -> "Camera":
        """A camera with a level horizon and its principal point in the middle of the picture."""
        position = np.asarray(centre, float)
        forward = np.asarray(target, float) - position
        right = np.cross(forward, [0, 0, 1]) if forward[:2].any() else np.array([1.0, 0, 0])
        axes = np.array([right, np.cross(forward, right), forward])
        rotation = axes / np.linalg.norm(axes, axis=1, keepdims=True)
        matrix = np.array([[focal, 0, (size[0] - 1) / 2], [0, focal, (size[1] - 1) / 2], [0, 0, 1]])
        return cls(name, *size, lens, matrix, rotation, -rotation @ position)

    @cached_property
    def centre(self) -> Floats:
        """Where the camera stands in the world."""
        return -self.R.T @ self.t

    def camera_from_world(self, points_in_world: ArrayLike) -> Floats:
        return np.asarray(np.asarray(points_in_world, float) @ self.R.T + self.t)

    def project(self, points_in_world: ArrayLike) -> tuple[Floats, Bools]:
        """Pixels (..., 2), and which exist: not behind the camera or past the fold. They may lie off the picture."""
        return self.project_from_camera(self.camera_from_world(points_in_world))

    def project_from_camera(self, points_in_camera: Floats) -> tuple[Floats, Bools]:
        in_front = points_in_camera[..., 2] > 1e-9
        depth = np.where(in_front, points_in_camera[..., 2], 1.0)
        distorted, unfolded = self.lens.distort(points_in_camera[..., :2] / depth[..., None])
        with np.errstate(all="ignore"):
            return distorted @ self.K[:2, :2].T + self.K[:2, 2], in_front & unfolded

    def project_edges(self, starts_in_world: ArrayLike, ends_in_world: ArrayLike, samples: int) -> tuple[Floats, Bools]:
        """Straight world edges as the lens bends them, clipped at the near plane: pixels (..., samples, 2)."""
        start, end = self.camera_from_world(starts_in_world), self.camera_from_world(ends_in_world)
        near, far = start[..., 2:], end[..., 2:]
        crossing = (NEAR_PLANE_M - near) / np.where(far == near, 1.0, far - near)
        first, last = np.where(near < NEAR_PLANE_M, crossing, 0.0), np.where(far < NEAR_PLANE_M, crossing, 1.0)
        along = first + (last - first) * np.linspace(0, 1, samples)
        pixels, exists = self.project_from_camera(start[..., None, :] + along[..., None] * (end - start)[..., None, :])
        return pixels, exists & (np.maximum(near, far) >= NEAR_PLANE_M)

    def in_picture(self, pixels: Floats) -> Bools:
        x, y = pixels[..., 0], pixels[..., 1]
        return np.asarray((x >= -0.5) & (y >= -0.5) & (x <= self.width - 0.5) & (y <= self.height - 0.5))

    def sees(self, points_in_world: ArrayLike) -> Bools:
        pixels, exists = self.project(points_in_world)
        return exists & self.in_picture(pixels)

    def rays(self, pixels: ArrayLike) -> tuple[Floats, Bools]:
        """Unit directions in the world (..., 3), and which pixels the lens can have produced at all."""
        distorted = (np.asarray(pixels, float) - self.K[:2, 2]) @ np.linalg.inv(self.K[:2, :2]).T
        ideal, exists = self.lens.undistort(distorted)
        ideal = np.where(exists[..., None], ideal, 0.0)
        directions = np.concatenate([ideal, np.ones_like(ideal[..., :1])], axis=-1) @ self.R
        return directions / np.linalg.norm(directions, axis=-1, keepdims=True), exists

    def cast_to_ground(self, pixels: ArrayLike, z: float | None = None) -> tuple[Floats, Bools]:
        """Where rays meet the ground, or the level plane at `z` (thesis eq. 3.2), and which do so in front."""
        directions, exists = self.rays(pixels)
        points, hits = (self.ground if z is None else Ground(z)).cast(self.centre, directions)
        return np.where(exists[..., None], points, self.centre), hits & exists

    def ignores(self, boxes: Floats) -> Bools:
        """Which boxes (left, top, width, height) lie mostly in its ignored areas."""
        return covers_boxes(self.ignored, boxes, (self.width, self.height))

    def moved(self, turn: Floats, shift: Floats) -> "Camera":
        """Turned on the spot by a rotation vector in the world's axes, and then shifted."""
        rotation = self.R @ Rotation.from_rotvec(turn).as_matrix().T
        return replace(self, R=rotation, t=-rotation @ (self.centre + shift))

    def resized(self, width: int, height: int) -> "Camera":
        """The same camera, for its pictures scaled to another size."""
        scale = scaling(width / self.width, height / self.height)
        return replace(self, width=width, height=height, K=scale @ self.K, ignored=redrawn(self.ignored, scale))


@dataclass(frozen=True, eq=False)
class BlindCamera(Camera):
    """Stands in for one without a pose, so that the others keep their indexes. It sees nothing and takes no box."""

    def project_from_camera(self, points_in_camera: Floats) -> tuple[Floats, Bools]:
        return np.zeros_like(points_in_camera[..., :2]), np.zeros(points_in_camera.shape[:-1], bool)

    def rays(self, pixels: ArrayLike) -> tuple[Floats, Bools]:
        directions, exists = super().rays(pixels)
        return directions, np.zeros_like(exists)


@dataclass(frozen=True, eq=False)
class UnplacedCamera:
    """A camera with no pose yet. It has pictures, a clock and perhaps a lens, but cannot project."""

    name: str
    width: int
    height: int
    # Both, or neither.
    lens: Lens | None = None
    K: Floats | None = None
    time_offset: float = 0.0
    time_drift: Drift = ()
    ignored: Areas = ()


AnyCamera = Camera | UnplacedCamera
CameraT = TypeVar("CameraT", bound=AnyCamera)


def scene_times(camera: AnyCamera, own_times: Floats) -> Floats:
    """From the camera's clock. The drift is linear between its pairs, and stays as it is beyond them."""
    drift = np.interp(own_times, *np.array(camera.time_drift).T) if camera.time_drift else 0.0
    return np.asarray(own_times + camera.time_offset + drift)


def synchronised(camera: Camera) -> Camera:
    """For pictures or boxes that have been renumbered by frame, and so keep the scene's time."""
    return replace(camera, time_offset=0.0, time_drift=())


def on_ground(cameras: Iterable[CameraT], ground: Ground) -> list[CameraT]:
    return [
        replace(camera, ground=ground) if isinstance(camera, Camera) and camera.ground is not ground else camera
        for camera in cameras
    ]


def ground_of(cameras: Iterable[AnyCamera]) -> Ground:
    return next((camera.ground for camera in cameras if isinstance(camera, Camera)), FLAT)


def all_placed(cameras: Iterable[AnyCamera]) -> bool:
    return all(isinstance(camera, Camera) for camera in cameras)


def any_placed(cameras: Iterable[AnyCamera]) -> bool:
    return any(isinstance(camera, Camera) for camera in cameras)


def with_stand_ins(cameras: Sequence[AnyCamera]) -> list[Camera]:
    """For a rig of which at least one camera has a pose."""
    like = next(camera for camera in cameras if isinstance(camera, Camera))

    def blind(camera: UnplacedCamera) -> Camera:
        right, bottom = camera.width + 1, camera.height + 1
        everything = (((-1, -1), (right, -1), (right, bottom), (-1, bottom)),)
        geometry = (like.lens, like.K, like.R, like.t)
        return BlindCamera(camera.name, camera.width, camera.height, *geometry, ignored=everything, ground=like.ground)

    return [each if isinstance(each, Camera) else blind(each) for each in cameras]


def seeing_in_both(old: Sequence[Camera], new: Sequence[Camera]) -> list[tuple[Camera, Camera]]:
    pairs = zip(old, new, strict=True)
    return [pair for pair in pairs if not any(isinstance(camera, BlindCamera) for camera in pair)]


def degrees_between(camera: Camera, other: Camera) -> float:
    return float(np.degrees(Rotation.from_matrix(camera.R @ other.R.T).magnitude()))


def scaling(sx: float, sy: float) -> Floats:
    """Takes a picture's pixels to those of a scaled copy. The corner stays put, and that is at (-0.5, -0.5)."""
    return np.array([[sx, 0, (sx - 1) / 2], [0, sy, (sy - 1) / 2], [0, 0, 1]])
