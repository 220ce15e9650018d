"""What can be walked on in a mesh, as one height a place. A scan also holds walls, furniture and a ceiling."""

import math

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from calibration.arrays import Bools, Floats, Ints
from calibration.ground import NO_MESH

STEP_M = 0.3
_STEEPEST = np.radians(50)
_FINEST_M = 0.02
MOST_CELLS = 2_000_000
_MOST_SAMPLES = 6_000_000
# Surfaces are joined up in patches of this width and thickness, which bridges the cracks of a scan.
_PATCH_M = np.array([0.2, 0.2, 0.1])
# A patch that is covered less than this is the roughness of a wall.
_LEAST_COVER = 0.15
# What is smaller, and cannot be stepped onto, is furniture; so is what left a hole no larger.
_FURNITURE_M2 = 4.0
_CRACK_M = 0.1


def walkable_areas(triangles: Floats, up: int = 2) -> Floats:
    """Of (n, 3, 3) corners, seen from above; 0 for the steep ones. Either side may face up: files differ in that."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    plan = np.abs(normals[:, up])
    return np.asarray(np.where(plan > np.cos(_STEEPEST) * np.linalg.norm(normals, axis=1), plan / 2, 0))


def height_map(
    triangles: Floats, low: Floats, high: Floats, level: float, ceiling: float
) -> tuple[Floats, float, np.ndarray]:
    """For walkable triangles, between two corners in plan: the first cell's corner, the cells' size, and their heights.

    Surfaces that lie wholly above `ceiling` are left out, and where several are left the highest counts.
    """
    within = (triangles[..., :2].max(axis=1) > low).all(axis=1) & (triangles[..., :2].min(axis=1) < high).all(axis=1)
    triangles = triangles[within]
    cell_m = _cell_size(triangles, high - low)
    origin = np.floor(low / cell_m) * cell_m
    columns, rows = np.maximum(np.ceil((high - origin) / cell_m - 1e-6), 1).astype(int)
    row, column, z = _samples((triangles - [*origin, 0]) / [cell_m, cell_m, 1], rows, columns)
    heights = np.full((rows, columns), NO_MESH, np.int32)
    if len(z):
        kept = _on_the_ground(row, column, z, cell_m, level, ceiling)
        np.maximum.at(heights, (row[kept], column[kept]), np.rint(z[kept] * 1000).astype(np.int32))
    return origin, cell_m, _patched(heights, cell_m)


def _cell_size(triangles: Floats, extent: Floats) -> float:
    """In whole centimetres, and as fine as the bounds on memory allow."""
    spans = np.minimum(np.ptp(triangles[..., :2], axis=1), extent)
    area = np.minimum(walkable_areas(triangles), spans.prod(axis=1)).sum()
    sizes = [np.sqrt(extent.prod() / MOST_CELLS), np.sqrt(area / _MOST_SAMPLES), spans[:, 1].sum() / _MOST_SAMPLES]
    return math.ceil(100 * max(_FINEST_M, *sizes)) / 100


def _each_between(low: Floats, high: Floats, count: int) -> tuple[Ints, Ints]:
    """For ranges in cells: each one's index beside each cell whose middle it holds."""
    first, stop = np.ceil(low - 0.5 - 1e-9).clip(0, count), np.floor(high + 0.5 + 1e-9).clip(0, count)
    counts = np.maximum(stop - first, 0).astype(np.int64)
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (first.astype(np.int64) - np.cumsum(counts) + counts)[owner]


def _samples(triangles: Floats, rows: int, columns: int) -> tuple[Ints, Ints, Floats]:
    """The row, column and z of each cell's middle under each triangle, whose x and y are in cells."""
    face, row = _each_between(triangles[..., 1].min(axis=1), triangles[..., 1].max(axis=1), rows)
    left, right = np.full(len(row), np.inf), np.full(len(row), -np.inf)
    for corner in range(3):
        (ax, ay), (bx, by) = triangles[face, corner, :2].T, triangles[face, corner - 1, :2].T
        share = (row + 0.5 - ay) / np.where(ay == by, 1e-30, by - ay)
        x = np.where(np.abs(share - 0.5) <= 0.5 + 1e-9, ax + share * (bx - ax), np.nan)
        left, right = np.fmin(left, x), np.fmax(right, x)
    line, column = _each_between(left, right, columns)
    face, row = face[line], row[line]
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    along_x, along_y = (-normals[:, :2] / normals[:, 2:]).T
    at_origin = triangles[:, 0, 2] - along_x * triangles[:, 0, 0] - along_y * triangles[:, 0, 1]
    return row, column, at_origin[face] + along_x[face] * (column + 0.5) + along_y[face] * (row + 0.5)


def _on_the_ground(row: Ints, column: Ints, z: Floats, cell_m: float, level: float, ceiling: float) -> Bools:
    """Which samples belong to a surface worth walking on. A surface is all that steps lead to."""
    width = max(round(_PATCH_M[0] / cell_m), 1)
    place = row // width, column // width, ((z - z.min()) / _PATCH_M[2]).astype(np.int64)
    shape = tuple(int(each.max()) + 1 for each in place)
    keys, patch, counts = np.unique(np.ravel_multi_index(place, shape), return_inverse=True, return_counts=True)
    heights = np.bincount(patch, z) / counts
    step_m = max(STEP_M, width * cell_m * np.tan(_STEEPEST))
    points = np.column_stack([*np.unravel_index(keys, shape)[:2], heights / step_m])
    firm = np.flatnonzero(counts >= _LEAST_COVER * width**2)
    if not len(firm):
        return np.zeros(len(z), bool)
    tree = KDTree(points[firm])
    pairs = tree.query_pairs(1.001, p=np.inf, output_type="ndarray")
    links = sparse.coo_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(len(firm), len(firm)))
    count, surface = connected_components(links, directed=False)
    lowest, to_level = np.full(count, np.inf), np.full(count, np.inf)
    np.minimum.at(lowest, surface, heights[firm])
    np.minimum.at(to_level, surface, np.abs(heights[firm] - level))
    area = np.bincount(surface, counts[firm].clip(max=width**2)) * cell_m**2 * (lowest < ceiling)
    wanted = (area > 0) & ((area >= min(_FURNITURE_M2, area.max())) | (to_level <= STEP_M))
    # A patch at a surface's rim is thinly covered too.
    nearest = tree.query(points, p=np.inf, distance_upper_bound=1.001)[1]
    return np.asarray(np.append(wanted[surface], False)[nearest][patch])


def _patched(heights: np.ndarray, cell_m: float) -> np.ndarray:
    """Cracks and small holes take the nearest height."""
    covered = heights != NO_MESH
    if covered.all() or not covered.any():
        return heights
    reach = 2 * round(_CRACK_M / 2 / cell_m) + 1
    closed = ndimage.minimum_filter(ndimage.maximum_filter(covered, reach), reach)
    holes = ndimage.label(ndimage.binary_fill_holes(closed) & ~closed)[0]
    small = np.bincount(holes.ravel()) * cell_m**2 < _FURNITURE_M2
    nearest = ndimage.distance_transform_edt(~covered, return_distances=False, return_indices=True)
    return np.where(closed | (small[holes] & (holes > 0)), heights[tuple(nearest)], NO_MESH).astype(np.int32)
