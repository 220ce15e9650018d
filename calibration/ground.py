"""What people stand on: a level plane and, for slopes and stairs, the relief of a mesh. It has one height a place."""

import io
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.ndimage import uniform_filter

from calibration.arrays import Bools, Floats

NO_MESH = np.iinfo(np.int32).min
# A stride: over this length a flight of stairs is a slope.
_STRIDE_M = 0.6


@dataclass(frozen=True, eq=False)
class Relief:
    """A mesh's walkable surface as level square cells, so that a look-up costs the same on a mesh of any size."""

    # The low corner of the first cell.
    x0: float
    y0: float
    cell_m: float
    # (rows along y, columns along x) of int32, with NO_MESH where there is none.
    heights_mm: np.ndarray
    # The mesh that it was made from, as a PLY file in metres with z up.
    ply: bytes = field(repr=False)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        rows, columns = self.heights_mm.shape
        return self.x0, self.y0, self.x0 + columns * self.cell_m, self.y0 + rows * self.cell_m

    @cached_property
    def span_m(self) -> tuple[float, float]:
        """The lowest and the highest."""
        covered = self.heights_mm[self.heights_mm != NO_MESH]
        return int(covered.min()) / 1000, int(covered.max()) / 1000


@dataclass(frozen=True, eq=False)
class Ground:
    # The plane's z. It is the ground wherever the relief is not.
    level: float = 0.0
    relief: Relief | None = None

    def to_bytes(self) -> bytes:
        """An .npz file; equal grounds give equal bytes."""
        content, relief = io.BytesIO(), self.relief
        if relief:
            grid, ply = np.array([relief.x0, relief.y0, relief.cell_m]), np.frombuffer(relief.ply, np.uint8)
            np.savez_compressed(content, level=self.level, grid=grid, heights_mm=relief.heights_mm, ply=ply)
        else:
            np.savez_compressed(content, level=self.level)
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Ground":
        with np.load(io.BytesIO(content)) as stored:
            if "grid" not in stored:
                return cls(float(stored["level"]))
            x0, y0, cell_m = stored["grid"].tolist()
            return cls(float(stored["level"]), Relief(x0, y0, cell_m, stored["heights_mm"], stored["ply"].tobytes()))

    def heights(self, points: Floats) -> Floats:
        """The ground's z under points (..., 2 or 3)."""
        if not (relief := self.relief):
            return np.full(points.shape[:-1], self.level)
        rows, columns = relief.heights_mm.shape
        column = np.floor((points[..., 0] - relief.x0) / relief.cell_m)
        row = np.floor((points[..., 1] - relief.y0) / relief.cell_m)
        inside = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
        found = relief.heights_mm[np.where(inside, row, 0).astype(int), np.where(inside, column, 0).astype(int)]
        return np.asarray(np.where(inside & (found != NO_MESH), found / 1000, self.level))

    def under(self, points: Floats) -> Floats:
        """The points (..., 3) of the ground that are straight below or above these."""
        return np.concatenate([points[..., :2], self.heights(points)[..., None]], axis=-1)

    def carried(self, points: Floats, to: Floats) -> Floats:
        """The points (..., 3) moved to the x and y of `to`, as far above the ground as they were."""
        z = points[..., 2] + (self.heights(to) - self.heights(points))
        return np.concatenate([to[..., :2], z[..., None]], axis=-1)

    def slopes(self, points: Floats) -> Floats:
        """(..., 2): the rise per metre along x and y. Of the two sides the gentler counts, so a cliff has none."""
        steps = _STRIDE_M / 2 * np.eye(2)
        here = self.heights(points)[..., None]
        ahead, behind = (sign * (self.heights(points[..., None, :2] + sign * steps) - here) for sign in (1, -1))
        return np.asarray(np.where(np.abs(ahead) < np.abs(behind), ahead, behind) / (_STRIDE_M / 2)).clip(-1, 1)

    @cached_property
    def smoothed(self) -> "Ground":
        """With each flight of stairs as a ramp, which is how a body moves over it."""
        if not (relief := self.relief):
            return self
        reach = int(_STRIDE_M / 2 / relief.cell_m)
        filled = np.where(relief.heights_mm == NO_MESH, self.level * 1000, relief.heights_mm)
        mean = uniform_filter(filled, 2 * reach + 1, mode="nearest")
        # Beside a flight's flank, or a platform's edge, a person is on one level or the other.
        heights_mm = np.rint(np.where(np.abs(mean - filled) < 120, mean, filled)).astype(np.int32)
        return Ground(self.level, Relief(relief.x0, relief.y0, relief.cell_m, heights_mm, b""))

    def cast(self, start: Floats, directions: Floats) -> tuple[Floats, Bools]:
        """Where rays (..., 3) from one point first meet the ground, and which do. Misses give `start`.

        A ray that meets a riser ends on the edge of the step above it.
        """
        drop = self.level - start[2]
        hits = directions[..., 2] * drop > 1e-9
        reach = np.where(hits, drop / np.where(hits, directions[..., 2], 1.0), 0.0)
        points = start + reach[..., None] * directions
        if not self.relief:
            return points, hits
        met = self._march(self.relief, start, directions.reshape(-1, 3)).reshape(hits.shape)
        # The plane is not there where the relief is.
        hits = hits & (self.heights(points) == self.level)
        first = np.isfinite(met) & ~(hits & (reach < met))
        points = np.where(first[..., None], start + np.where(first, met, 0)[..., None] * directions, points)
        return np.where((hits | first)[..., None], self.under(points), start), hits | first

    def _march(self, relief: Relief, start: Floats, directions: Floats) -> Floats:
        """How far each ray goes before it meets the ground within the relief's bounds, or infinity."""
        x0, y0, x1, y1 = relief.bounds
        low, high = min(relief.span_m[0], self.level), max(relief.span_m[1], self.level)
        box = np.array([[x0, y0, low], [x1, y1, high]]) + relief.cell_m * np.array([[-1], [1]])
        crossings = (box - start)[:, None] / np.where(directions == 0, 1e-30, directions)
        at, end = np.maximum(crossings.min(axis=0).max(axis=1), 0), crossings.max(axis=0).min(axis=1)
        step, met = relief.cell_m / 2, np.full(len(directions), np.inf)
        active, ahead = np.flatnonzero(at <= end), np.arange(32) * step
        while len(active):
            reach = at[active, None] + ahead
            points = start + reach[..., None] * directions[active, None]
            depth = self.heights(points) - points[..., 2]
            under = (depth >= 0) & (reach <= end[active, None] + step)
            found = np.flatnonzero(under.any(axis=1))
            first, rays = under[found].argmax(axis=1), active[found]
            back = depth[found, first] / np.maximum(-directions[rays, 2], 1e-30)
            # Back to where it went through the cell's top, unless it came in through the side.
            tried = reach[found, first] - np.where(back <= step, back, 0)
            same = self.heights(start + tried[:, None] * directions[rays]) == self.heights(points[found, first])
            met[rays] = np.where(same, tried, reach[found, first])
            at[active] += len(ahead) * step
            active = active[np.isinf(met[active]) & (at[active] <= end[active] + step)]
        return met


FLAT = Ground()
