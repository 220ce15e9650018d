"""Lens models: where a ray lands on the plane z = 1, and the way back."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np
from cachetools import LRUCache, cached

from calibration.arrays import Bools, Floats

# Radii on the ideal plane, evenly spaced in angle from the axis to just short of 90 degrees.
_SCAN_RADII = np.tan(np.arange(4096) * (np.pi / 2 / 4096))
_SCAN_DIRECTIONS = 16
_NEWTON_STEPS = 20
_TOLERANCE = 1e-10


class Lens(ABC):
    model: ClassVar[str]
    coefficient_counts: ClassVar[tuple[int, ...]]

    def __init__(self, coefficients: Sequence[float] = ()) -> None:
        if len(coefficients) not in self.coefficient_counts:
            allowed = ", ".join(map(str, self.coefficient_counts))
            raise ValueError(f"the {self.model} model takes {allowed} coefficients, not {len(coefficients)}")
        self.coefficients = tuple(map(float, coefficients))

    @abstractmethod
    def _warp(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The model's formula, with no regard for its domain."""

    @cached_property
    # Cameras are made anew from their records for many requests, and the scan takes milliseconds.
    @cached(LRUCache(maxsize=256), key=lambda lens: (lens.model, lens.coefficients), lock=threading.Lock())
    def _profile(self) -> tuple[Floats, Floats]:
        """Ideal radii and their mean distorted radii, for as long as these grow in every direction."""
        angles = np.arange(_SCAN_DIRECTIONS)[:, None] * (2 * np.pi / _SCAN_DIRECTIONS)
        with np.errstate(all="ignore"):
            x, y = self._warp(np.cos(angles) * _SCAN_RADII, np.sin(angles) * _SCAN_RADII)
            outward = x * np.cos(angles) + y * np.sin(angles)
            grows = (np.diff(outward) > 0).all(axis=0)
        count = len(_SCAN_RADII) if grows.all() else int(grows.argmin()) + 1
        return _SCAN_RADII[:count], outward.mean(axis=0)[:count]

    @property
    def fold_radius(self) -> float:
        """Past this ideal radius the polynomial folds far points back into the picture."""
        return float(self._profile[0][-1])

    def distort(self, ideal: Floats) -> tuple[Floats, Bools]:
        x, y = ideal[..., 0], ideal[..., 1]
        with np.errstate(all="ignore"):
            return np.stack(self._warp(x, y), axis=-1), x * x + y * y <= self.fold_radius**2

    def undistort(self, distorted: Floats) -> tuple[Floats, Bools]:
        """Newton's method, started from the radial profile so that it stays on the near side of the fold."""
        u, v = distorted[..., 0], distorted[..., 1]
        radius = np.maximum(np.hypot(u, v), 1e-12)
        ideal_radii, distorted_radii = self._profile
        scale = np.interp(radius, distorted_radii, ideal_radii) / radius
        x, y, step = u * scale, v * scale, 1e-7
        with np.errstate(all="ignore"):
            for _ in range(_NEWTON_STEPS):
                fx, fy = self._warp(x, y)
                if not (np.hypot(fx - u, fy - v) > _TOLERANCE).any():
                    break
                (ax, ay), (bx, by) = self._warp(x + step, y), self._warp(x, y + step)
                a, b, c, d = (ax - fx) / step, (bx - fx) / step, (ay - fy) / step, (by - fy) / step
                determinant = a * d - b * c
                x = x - (d * (fx - u) - b * (fy - v)) / determinant
                y = y - (a * (fy - v) - c * (fx - u)) / determinant
            ideal = np.stack([x, y], axis=-1)
            again, inside = self.distort(ideal)
            return ideal, inside & (np.linalg.norm(again - distorted, axis=-1) < 100 * _TOLERANCE)


class OpenCVLens(Lens):
    """k1 k2 p1 p2 [k3 [k4 k5 k6 [s1 s2 s3 s4]]]."""

    model = "opencv"
    coefficient_counts = (0, 4, 5, 8, 12)

    def _warp(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        if not any(self.coefficients):
            return x, y
        k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4 = (*self.coefficients, *[0.0] * 12)[:12]
        r2 = x * x + y * y
        radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
        return (
            x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + r2 * (s1 + r2 * s2),
            y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y) + r2 * (s3 + r2 * s4),
        )


class FisheyeLens(Lens):
    """OpenCV's equidistant model: k1 k2 k3 k4."""

    model = "fisheye"
    coefficient_counts = (0, 4)

    def _warp(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        k1, k2, k3, k4 = self.coefficients or (0.0,) * 4
        radius = np.maximum(np.hypot(x, y), 1e-12)
        theta = np.arctan(radius)
        t2 = theta * theta
        scale = theta * (1 + t2 * (k1 + t2 * (k2 + t2 * (k3 + t2 * k4)))) / radius
        return x * scale, y * scale


LENSES: dict[str, type[Lens]] = {OpenCVLens.model: OpenCVLens, FisheyeLens.model: FisheyeLens}
