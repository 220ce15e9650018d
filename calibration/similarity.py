"""A change of the world's coordinates, as when a site is calibrated again with another origin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibration.arrays import Floats
from calibration.camera import Camera, ground_of, seeing_in_both

_FARTHEST_M = 30.0
# Cameras that stand closer together say nothing of the scale.
_SHORTEST_BASELINE_M = 0.5
# The world has moved if the cameras agree on it: by this many times what they disagree, and by a millimetre.
_CLEAR_OF_SCATTER, _LEAST_M = 2.0, 1e-3


@dataclass(frozen=True)
class Similarity:
    """A turn about z, a scale and a shift. On the level, points are the complex numbers x + iy."""

    factor: complex = 1
    shift: complex = 0
    rise: float = 0.0

    @classmethod
    def fitted(cls, before: Floats, after: Floats, scale: float | None = None) -> "Similarity":
        """By least squares, for points (n, 3)."""
        old, new = (points[:, 0] + 1j * points[:, 1] for points in (before, after))
        spread = old - old.mean()
        factor = complex(np.vdot(spread, new - new.mean()) / max(np.vdot(spread, spread).real, 1e-12)) or 1
        factor *= scale / abs(factor) if scale else 1
        rise = np.mean(after[:, 2] - abs(factor) * before[:, 2])
        return cls(factor, complex(new.mean() - factor * old.mean()), float(rise))

    @property
    def scale(self) -> float:
        return abs(self.factor)

    @property
    def turn(self) -> float:
        return float(np.angle(self.factor))

    def inverse(self) -> "Similarity":
        return Similarity(1 / self.factor, -self.shift / self.factor, -self.rise / self.scale)

    def apply(self, points: Floats) -> Floats:
        """To points (..., 2 or 3)."""
        level = (points[..., 0] + 1j * points[..., 1]) * self.factor + self.shift
        heights = points[..., 2:] * self.scale + self.rise
        return np.concatenate([np.stack([level.real, level.imag], axis=-1), heights], axis=-1)


UNMOVED = Similarity()


def world_move(old: Sequence[Camera], new: Sequence[Camera]) -> Similarity:
    """How the coordinates changed between two calibrations. Repairing or refining cameras changes none."""
    pairs, level = seeing_in_both(old, new), ground_of(old).level
    if not pairs or any(_stayed(*pair) for pair in pairs):
        return UNMOVED
    scale = _scale(pairs, level)
    before, after = map(np.concatenate, zip(*(_tied_to(*pair, scale) for pair in pairs), strict=True))
    move = Similarity.fitted(before, after, scale)
    moved = move.apply(before)
    doubt_m = _CLEAR_OF_SCATTER * _rms(moved - after) + _LEAST_M
    floor = move.scale * level + move.rise
    if _rms((moved - before)[:, :2]) <= doubt_m:
        move = UNMOVED
    # Solvers put the floor at z = 0, or leave it where it was. Their errors must not make it hover.
    floor = min(
        (each for each in (level, 0.0) if abs(each - floor) <= doubt_m), key=lambda z: abs(z - floor), default=floor
    )
    return replace(move, rise=floor - move.scale * level)


def _stayed(old: Camera, new: Camera) -> bool:
    return np.allclose(old.R, new.R, rtol=0, atol=1e-6) and np.allclose(old.centre, new.centre, rtol=0, atol=1e-4)


def _rms(vectors: Floats) -> float:
    return float(np.sqrt((vectors**2).sum(axis=1).mean()))


def _scale(pairs: Sequence[tuple[Camera, Camera]], level: float) -> float:
    """From how far apart the cameras are or, failing that, from how high they hang."""
    old, new = (np.array([camera.centre for camera in rig]) for rig in zip(*pairs, strict=True))
    spreads = [_rms(centres - centres.mean(axis=0)) for centres in (old, new)]
    if min(spreads) > _SHORTEST_BASELINE_M:
        return spreads[1] / spreads[0]
    heights = [float(centres[:, 2].mean()) - level for centres in (old, new)]
    return heights[1] / heights[0] if min(heights) > _SHORTEST_BASELINE_M else 1.0


def _tied_to(old: Camera, new: Camera, scale: float) -> tuple[Floats, Floats]:
    """A camera and the ground that it sees, and where those lie if they move with it."""
    shares = np.linspace(0.1, 0.9, 5)
    pixels = np.array([[old.width * u, old.height * v] for u in shares for v in shares])
    points, hits = old.cast_to_ground(pixels)
    ranges = np.linalg.norm(points - old.centre, axis=1, keepdims=True)
    (was, _), (rays, exists) = old.rays(pixels), new.rays(pixels)
    kept = hits & exists & (ranges[:, 0] < _FARTHEST_M)
    before, after = (np.vstack([np.zeros(3), (ranges * each)[kept]]) for each in (was, rays))
    return old.centre + before, new.centre + scale * after
