"""From a mesh file to the ground under some cameras. A mesh states no unit and no up, so doubts are asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from calibration.arrays import Floats
from calibration.camera import Camera
from calibration.errors import InputError, OpenQuestion
from calibration.ground import NO_MESH, Ground, Relief
from calibration.readers import mesh
from calibration.readers.settling import METRES_PER_UNIT
from calibration.walkable import MOST_CELLS, STEP_M, height_map, walkable_areas

UPS = ("z", "y")
MAX_LEVEL_M = 10_000
# Nobody can be labelled farther than this from every camera.
_REACH_M = 100.0
# A mesh that is wider or taller is more likely in another unit.
_USUAL_EXTENT_M = np.array([150.0, 150.0, 15.0])
_SLOPE_CELL_M = 0.25
_COARSEST_M = 0.02
# Cameras hang from the ceiling, and a scan may have it a little lower than it is.
_HANGING_M = 0.3


@dataclass(frozen=True)
class GroundAnswers:
    """Each is an option `--ground-NAME`, and a field on the page."""

    units: str | None = None
    up: str | None = None
    # What lies wholly above this z is left out.
    below: float | None = None
    # The plane's z.
    level: float | None = None


def read_ground(path: Path | None, cameras: Sequence[Camera], answers: GroundAnswers) -> Ground:
    """Without a file, it is the plane alone."""
    if path is None:
        return Ground(answers.level or 0.0)
    surface = _in_metres(mesh.read(path), answers, path)
    triangles = surface.vertices[surface.faces]
    areas = walkable_areas(triangles)
    if not areas.any():
        raise InputError("no part of it is level enough to walk on", path)
    triangles, areas = triangles[areas > 0], areas[areas > 0]
    centres = np.array([camera.centre for camera in cameras])
    near = centres[:, :2].min(axis=0) - _REACH_M, centres[:, :2].max(axis=0) + _REACH_M
    ceiling = centres[:, 2].max() - _HANGING_M
    level = _level_of(triangles, areas, ceiling) if answers.level is None else answers.level
    # What lies in the plane needs no cells, which leaves finer ones for the rest.
    uneven = triangles[(np.abs(triangles[..., 2] - level) > 5e-4).any(axis=1), :, :2].reshape(-1, 2)
    if not len(uneven):
        return Ground(level)
    low, high = np.maximum(uneven.min(axis=0), near[0]), np.minimum(uneven.max(axis=0), near[1])
    if (low >= high).any():
        raise _elsewhere(surface.vertices, centres, path)
    origin, cell_m, heights_mm = height_map(triangles, low, high, level, ceiling)
    if (heights_mm == NO_MESH).all():
        raise _elsewhere(surface.vertices, centres, path)
    relief = Relief(float(origin[0]), float(origin[1]), cell_m, heights_mm, surface.to_ply())
    ground = Ground(level, relief)
    for camera in cameras:
        if (above := float(ground.heights(camera.centre))) >= camera.centre[2] > level:
            cause = f"{camera.name} is at z = {camera.centre[2]:.2f}, under a floor or ceiling at {above:.2f}"
            raise OpenQuestion(
                f"{cause}; a ground has one height a place, so say above which z to cut", "ground_below", [], path
            )
    spots = ground.under(_spread_over(relief))
    if not any(camera.sees(spots).any() for camera in cameras):
        raise _elsewhere(surface.vertices, centres, path)
    return ground


def sloping_ground(plane: tuple[float, float, float], cameras: Sequence[Camera]) -> Ground:
    """z = a x + b y + c, as far as anyone can be labelled."""
    centres, (*slope, height) = np.array([camera.centre[:2] for camera in cameras]), plane
    level = round(float(centres.mean(axis=0) @ slope + height), 3)
    if not any(slope):
        return Ground(level)
    low, high = np.floor(centres.min(axis=0) - _REACH_M), np.ceil(centres.max(axis=0) + _REACH_M)
    cell_m = max(_SLOPE_CELL_M, float(np.sqrt((high - low).prod() / MOST_CELLS)))
    xs, ys = (np.arange(start + cell_m / 2, end, cell_m) for start, end in zip(low, high, strict=True))
    heights_mm = np.rint(1000 * (slope[0] * xs + slope[1] * ys[:, None] + height)).astype(np.int32)
    corners = np.array([low, [high[0], low[1]], high, [low[0], high[1]]])
    surface = mesh.Mesh(np.column_stack([corners, corners @ slope + height]), np.array([[0, 1, 2], [0, 2, 3]]))
    return Ground(level, Relief(float(low[0]), float(low[1]), cell_m, heights_mm, surface.to_ply()))


def _in_metres(given: mesh.Mesh, answers: GroundAnswers, path: Path) -> mesh.Mesh:
    """With z up, and without what is cut off."""
    vertices, faces = given.vertices, given.faces
    if not answers.up:
        by_z, by_y = (walkable_areas(vertices[faces], up).sum() for up in (2, 1))
        if by_y > by_z:
            raise OpenQuestion("more of this mesh is level if y is up than if z is", "ground_up", UPS, path)
    if answers.up == "y":
        vertices = vertices[:, [0, 2, 1]] * [1, -1, 1]
    extent = np.ptp(vertices[np.unique(faces)], axis=0)
    if not answers.units and (extent > _USUAL_EXTENT_M).any():
        cause = "if its unit were metres, this mesh would be {:,.0f} by {:,.0f} m, and {:,.0f} m high".format(*extent)
        raise OpenQuestion(cause, "ground_units", list(METRES_PER_UNIT), path)
    scale = METRES_PER_UNIT[answers.units or "m"]
    if given.resolution * scale > _COARSEST_M:
        cause = f"this far from the origin its 32-bit numbers are {given.resolution * scale:.2f} m apart"
        raise InputError(f"{cause}; export it with doubles, as text, or as OBJ", path)
    vertices = vertices * scale
    if answers.below is not None:
        faces = faces[vertices[faces, 2].min(axis=1) < answers.below]
        if not len(faces):
            raise InputError(f"no part of it lies below z = {answers.below:g}", path)
    used, faces = np.unique(faces, return_inverse=True)
    if np.abs(vertices[used, 2]).max() > MAX_LEVEL_M:
        raise InputError(
            f"it reaches more than {MAX_LEVEL_M:,} m from z = 0; check its unit, and which way is up", path
        )
    return mesh.Mesh(vertices[used], faces.reshape(-1, 3))


def _level_of(triangles: Floats, areas: Floats, ceiling: float) -> float:
    """The calibration's own floor if the mesh comes within a step of it, and otherwise the mesh's usual height."""
    z = triangles[..., 2]
    if z.min() - STEP_M <= 0 <= z.max() + STEP_M:
        return 0.0
    weights = areas * np.where(z.min(axis=1) < ceiling, 1, 1e-9)
    return round(float(np.quantile(z.mean(axis=1), 0.5, weights=weights, method="inverted_cdf")), 3)


def _spread_over(relief: Relief) -> Floats:
    covered = np.argwhere(relief.heights_mm != NO_MESH)
    cells = covered[np.linspace(0, len(covered) - 1, 2000).astype(int), ::-1]
    return np.asarray((cells + 0.5) * relief.cell_m + [relief.x0, relief.y0])


def _elsewhere(vertices: Floats, centres: Floats, path: Path) -> InputError:
    def span(points: Floats) -> str:
        ends = zip("xyz", points.min(axis=0), points.max(axis=0), strict=True)
        return ", ".join(f"{axis} {low:.1f} to {high:.1f}" for axis, low, high in ends)

    cause = f"no camera looks down on this mesh. It spans {span(vertices)}, and the cameras {span(centres)}"
    return InputError(f"{cause}. It must be in the calibration's coordinates", path)


def in_words(ground: Ground) -> str:
    plane = f"the plane z = {ground.level:g}"
    if not (relief := ground.relief):
        return f"The ground is {plane}."
    area = (relief.heights_mm != NO_MESH).sum() * relief.cell_m**2
    cells = "from z = {:.2f} to {:.2f} in cells of {:.0f} cm".format(*relief.span_m, relief.cell_m * 100)
    return f"The ground is {area:,.0f} m² of mesh, {cells}, and elsewhere {plane}."
