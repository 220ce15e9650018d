"""A box as three linear equations in a person's ground position and height.

Each edge of a box spans a plane through the camera, which touches the person, taken as an upright ellipsoid.
The distance to such a plane is linear in (x, y, height), is in metres, and has about the same noise near and far.
So views combine by adding normal equations, and a box with hidden feet still gives a bearing and a head.
On a slope or stairs, the ground is taken as the plane that touches it where the box alone puts the person.
"""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from annotator.data.tables import Detections
from annotator.vision.tracking.measurement.rig import NOMINAL_HEIGHT_M, Rig
from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera
from calibration.table import Table

BEARING, HEAD, FEET = range(3)

_BODY_RADIUS_M = 0.26
# Feet spread wider than the ellipsoid's lower tip.
_FOOT_RADIUS_M = 0.12
# For a bearing, head or feet cut off by the picture's border: how far the body goes on, and how unsure that is.
_BEYOND_BORDER_M = np.array([0.0, 0.15, 0.35])
_BORDER_SIGMA_M = np.array([0.1, 0.25, 0.45])
_SMALLEST_PX = 2.0
# From above this height, even a person hidden to the waist reaches below the horizon.
_ABOVE_WAISTS_M = 1.3
# Where a person is looked for on uneven ground, as multiples of the range that their size in the picture suggests.
_RANGES = np.geomspace(0.4, 1.6, 96)
_BOXES_AT_ONCE = 4000


@dataclass(frozen=True, eq=False)
class Boxes(Table):
    """In order of frame, then camera."""

    # The row in the caller's detections.
    row: Ints
    instant: Ints
    camera: Ints
    score: Floats
    # Left, top, right, bottom in pixels.
    corners: Annotated[Floats, 4]
    # `planes @ (x, y, height) - offsets` is how far the body lies to one side of the box's
    # middle, above its head edge and below its feet edge.
    planes: Annotated[Floats, 3, 3]
    offsets: Annotated[Floats, 3]
    sigma_m: Annotated[Floats, 3]
    # Which equations rest on an edge at the picture's border.
    cut: Annotated[Bools, 3]
    # Across and along the body.
    size_rad: Annotated[Floats, 2]
    # The sine of the angle at which the camera looks down on it.
    steepness: Floats
    # The probability that the box stops short of the feet.
    feet_hidden: Floats

    @property
    def apparent_range_m(self) -> Floats:
        """How far away a whole person of this apparent size would be."""
        extent = np.hypot(NOMINAL_HEIGHT_M * np.sqrt(1 - self.steepness**2), 2 * _BODY_RADIUS_M * self.steepness)
        return np.asarray(extent / self.size_rad[:, 1])

    def residuals(self, state: Floats) -> Floats:
        """(n, 3) in metres, for one (x, y, height) per box."""
        return np.asarray(np.einsum("nek,nk->ne", self.planes, state) - self.offsets)

    def all_residuals(self, states: Floats) -> Floats:
        """(3, boxes, states): every box against every (x, y, height)."""
        equations = np.concatenate([self.planes, -self.offsets[..., None]], axis=2).transpose(1, 0, 2)
        points = np.c_[states, np.ones(len(states))].T
        return np.asarray(equations.astype(np.float32) @ points.astype(np.float32))


def measure(rig: Rig, detections: Detections, instant: Ints, first_row: int = 0) -> Boxes:
    """The boxes that can show a person: with some area in the picture, not ignored, and not above the horizon."""
    parts, relief = [], rig.ground.relief
    highest = max(relief.span_m[1] - rig.ground.level, 0) if relief else 0.0
    for index, camera in enumerate(rig.cameras):
        rows = np.flatnonzero((detections.camera == index) & np.isfinite(detections.box).all(axis=1))
        box = detections.box[rows]
        corners = np.clip(np.c_[box[:, :2], box[:, :2] + box[:, 2:]], 0, [camera.width - 1, camera.height - 1] * 2)
        kept = (corners[:, 2:] - corners[:, :2] >= _SMALLEST_PX).all(axis=1) & np.isfinite(detections.score[rows])
        kept &= ~camera.ignores(box)
        # Of a box that is given twice, rounding would decide which copy is tracked. So only the surer one stays.
        order = np.flatnonzero(kept)[np.argsort(-detections.score[rows[kept]], kind="stable")]
        kept = np.sort(order[np.unique(np.c_[instant[rows], corners][order], axis=0, return_index=True)[1]])
        rows, corners = rows[kept], corners[kept]
        geometry, usable, lift, middle = _equations(camera, rig.centres[index], corners, highest)
        found = detections[rows]
        boxes = Boxes(rows + first_row, instant[rows], found.camera, found.score, corners, *geometry)[usable]
        parts.append(_on_relief(rig, boxes, lift[usable], middle[usable]) if relief else boxes)
    boxes = Boxes.concatenate(parts)
    return boxes[np.lexsort((boxes.row, boxes.camera, boxes.instant))]


def _equations(
    camera: Camera, centre: Floats, corners: Floats, highest_ground: float
) -> tuple[tuple[Floats, Floats, Floats, Bools, Floats, Floats, Floats], Bools, Floats, Floats]:
    """On level ground. Also which can be used, how each equation grows with the ground's z, and each middle's ray."""
    normals, rays, usable = _edge_planes(camera, corners)
    margin = 1.5 + 0.01 * np.tile(corners[:, 2:] - corners[:, :2], 2)
    at_border = np.abs(corners - [0, 0, camera.width - 1, camera.height - 1]) < margin
    # The head is whichever edge faces most nearly up, so that a camera may be mounted on its side.
    head = (normals[..., 2] - np.roll(normals[..., 2], 2, axis=1)).argmax(axis=1)
    order = np.arange(len(corners))[:, None], (head[:, None] + np.arange(4)) % 4
    normals, rays, at_border = normals[order], rays[order], at_border[order]

    up, level = normals[..., 2], np.linalg.norm(normals[..., :2], axis=-1)
    reach = np.hypot(_BODY_RADIUS_M * level, NOMINAL_HEIGHT_M / 2 * up) + 1e-9
    growth = NOMINAL_HEIGHT_M / 4 * up**2 / reach
    planes = np.concatenate([normals[..., :2], (up / 2 + growth)[..., None]], axis=-1)
    offsets = normals @ centre - reach + growth * NOMINAL_HEIGHT_M
    offsets[:, 2] -= _FOOT_RADIUS_M * level[:, 2] * np.abs(up[:, 2])

    # Averaging the two sides cancels the body's width. With one side cut off, the other must do.
    one_side = 0.5 + 0.5 * (at_border[:, 3].astype(float) - at_border[:, 1])
    mix = np.zeros((len(corners), 3, 4))
    mix[:, BEARING, 1], mix[:, BEARING, 3], mix[:, HEAD, 0], mix[:, FEET, 2] = one_side, one_side - 1, 1, 1
    cut = np.c_[at_border[:, 1] | at_border[:, 3], at_border[:, 0], at_border[:, 2]]
    offsets = np.einsum("nek,nk->ne", mix, offsets) + cut * _BEYOND_BORDER_M

    size_rad = np.linalg.norm(rays[:, [1, 0]] - rays[:, [3, 2]], axis=-1) + 1e-9
    middle = rays.sum(axis=1)
    steepness = -middle[:, 2] / (np.linalg.norm(middle, axis=1) + 1e-9)
    squat = size_rad[:, 0] / size_rad[:, 1] * np.sqrt(1 - steepness**2)
    feet_hidden = np.clip(2 * (squat - 0.48), 0.02, 0.7) * ~cut[:, FEET]
    usable &= (rays[:, 2, 2] < 0) | (centre[2] - highest_ground < _ABOVE_WAISTS_M)
    geometry = mix @ planes, offsets, cut * _BORDER_SIGMA_M, cut, size_rad, steepness, feet_hidden
    return geometry, usable, np.einsum("nek,nk->ne", mix, up), middle / np.linalg.norm(middle, axis=1, keepdims=True)


def _on_relief(rig: Rig, boxes: Boxes, lift: Floats, middle: Floats) -> Boxes:
    """Of the places along a box's ray, that where a person of the usual height fits its head and feet best."""
    places = np.empty((len(boxes), 2))
    for start in range(0, len(boxes), _BOXES_AT_ONCE):
        rows = slice(start, start + _BOXES_AT_ONCE)
        part = boxes[rows]
        reach = part.apparent_range_m[:, None] * _RANGES
        tried = rig.centres[part.camera, None, :2] + reach[..., None] * middle[rows, None, :2]
        misfit = tried @ part.planes[..., :2].transpose(0, 2, 1) + rig.floor(tried)[..., None] * lift[rows, None]
        misfit += (NOMINAL_HEIGHT_M * part.planes[..., 2] - part.offsets)[:, None]
        head, feet = np.moveaxis(misfit / np.hypot([0.1, 0.15, 0.08], part.sigma_m)[:, None], -1, 0)[[HEAD, FEET]]
        # Feet that are hidden end above the ground, by any amount.
        cost = head**2 + np.where(feet > 0, 3 * np.log1p(feet**2 / 3), feet**2)
        places[rows] = tried[np.arange(len(part)), cost.argmin(axis=1)]
    slope = rig.ground.smoothed.slopes(places + rig.origin[:2])
    at_origin = rig.floor(places) - (slope * places).sum(axis=1)
    planes = boxes.planes + lift[..., None] * np.pad(slope, ((0, 0), (0, 1)))[:, None]
    return replace(boxes, planes=planes, offsets=boxes.offsets - lift * at_origin[:, None])


def _edge_planes(camera: Camera, corners: Floats) -> tuple[Floats, Floats, Bools]:
    """For the left, top, right and bottom edges: outward normals, rays through their middles, and whether all exist."""
    middle, half = (corners[:, :2] + corners[:, 2:]) / 2, (corners[:, 2:] - corners[:, :2]) / 2
    outward = np.array([[-1, 0], [0, -1], [1, 0], [0, 1]])
    ends = outward[:, None] + 0.2 * outward[:, None, ::-1] * np.array([[-1], [1]])
    rays, exists = camera.rays(middle[:, None, None] + half[:, None, None] * ends)
    normals = np.cross(rays[:, :, 0], rays[:, :, 1])
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-15
    edge_rays = rays.mean(axis=2)
    normals *= np.sign((normals * (edge_rays - np.roll(edge_rays, 2, axis=1))).sum(axis=-1, keepdims=True))
    return normals, edge_rays, np.asarray(exists.all(axis=(1, 2)))
