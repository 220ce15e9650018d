"""How well the cameras see a cuboid: which have it in view, which have a box on it, and which show it best.

A person is taken for an upright line, since they fill little of their cuboid. Anything else is its whole cuboid.
"""

from collections.abc import Sequence

import numpy as np

from annotator.data.classes import PERSON
from annotator.data.columns import expand_ranges
from annotator.data.tables import Detections, Tracks
from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera
from calibration.cuboid import Cuboids
from calibration.ignoring import covers_pixels

# A detector is not expected to find a person who is smaller in the picture.
_FINDABLE_PX = 30
# How far a box's middle may lie from the body's, sideways and up or down, as shares of the body's height.
_SLACK = np.array([0.25, 0.35])
_WIDTH_PER_HEIGHT, _NARROWEST = 0.33, 0.27
# From this IoU with a cuboid's bounds a box is on it, and from the second it shows all of it.
_LEAST_IOU, _WHOLE_IOU = 0.3, 0.7


def _outlines(camera: Camera, cuboids: Cuboids) -> tuple[Floats, Floats, Bools]:
    """Each body's middle and length in the picture, and whether the middle is in it."""
    heads = cuboids.position + cuboids.size * [0, 0, 1]
    (feet, head), exists = camera.project(np.stack([cuboids.position, heads]))
    middle, whole = np.nan_to_num((feet + head) / 2), exists.all(axis=0)
    return middle, np.where(whole, np.linalg.norm(head - feet, axis=1), 0), whole & camera.in_picture(middle)


def _bounds(camera: Camera, cuboids: Cuboids) -> tuple[Floats, Floats]:
    """Each cuboid's left, top, right and bottom within the picture, and the share of its bounds that this is."""
    whole = cuboids.boxes_in(camera)[0]
    inner = whole.clip(0, [camera.width, camera.height] * 2)
    return inner, _area(inner) / np.maximum(_area(whole), 1e-9)


def _area(bounds: Floats) -> Floats:
    return np.asarray(np.maximum(bounds[:, 2:] - bounds[:, :2], 0).prod(axis=1))


def _shared(ours: Floats, theirs: Floats) -> Floats:
    return _area(np.c_[np.maximum(ours, theirs)[:, :2], np.minimum(ours, theirs)[:, 2:]])


def box_fits(cameras: Sequence[Camera], rows: Tracks, detections: Detections) -> tuple[Floats, Bools]:
    """(rows, cameras): how well the best box fits, from 0 for none to 1, and whether there should be a box.

    The rows are all people, or none is. `detections` are of their class, and in frame order.
    """
    return (_fits_of_people if _are_people(rows) else _fits_of_cuboids)(cameras, rows, detections)


def _are_people(rows: Tracks) -> bool:
    return not len(rows) or rows.class_name[0] == PERSON


def _fits_of_cuboids(cameras: Sequence[Camera], rows: Tracks, detections: Detections) -> tuple[Floats, Bools]:
    fit, findable = np.zeros((len(rows), len(cameras))), np.zeros((len(rows), len(cameras)), bool)
    for index, camera in enumerate(cameras):
        (bounds, in_picture), own = _bounds(camera, rows.cuboids), detections[detections.camera == index]
        row, box = expand_ranges(*np.searchsorted(own.frame, [rows.frame, rows.frame + 1]))
        ours, theirs = bounds[row], np.c_[own.box[box, :2], own.box[box, :2] + own.box[box, 2:]]
        iou = (shared := _shared(ours, theirs)) / np.maximum(_area(ours) + _area(theirs) - shared, 1e-9)
        np.maximum.at(fit[:, index], row, np.minimum(iou / _WHOLE_IOU, 1) ** 2 * (iou > _LEAST_IOU))
        ignored = covers_pixels(camera.ignored, (bounds[:, :2] + bounds[:, 2:]) / 2)
        findable[:, index] = (in_picture > 0.5) & (_area(bounds) > _FINDABLE_PX**2) & ~ignored
    return fit, findable


def _fits_of_people(cameras: Sequence[Camera], rows: Tracks, detections: Detections) -> tuple[Floats, Bools]:
    fit, findable = np.zeros((len(rows), len(cameras))), np.zeros((len(rows), len(cameras)), bool)
    for index, camera in enumerate(cameras):
        middle, tall, inside = _outlines(camera, rows.cuboids)
        own = detections[detections.camera == index]
        row, box = expand_ranges(*np.searchsorted(own.frame, [rows.frame, rows.frame + 1]))
        offset = np.abs(own.box[box, :2] + own.box[box, 2:] / 2 - middle[row])
        fits = (offset < _SLACK * tall[row, None]).all(axis=1) & (own.box[box, 3] < 1.6 * tall[row])
        fits &= inside[row]
        row, (width, height) = row[fits], own.box[box[fits], 2:].T / tall[row[fits]]
        # The box of somebody who is partly hidden is narrow, short, or off to one side.
        whole = np.clip(width / _NARROWEST, 0.1, 1) * np.clip(height / 0.9, 0.1, 1)
        np.maximum.at(fit[:, index], row, whole**2 * (1 - 0.8 * (offset[fits, 0] / tall[row] / _SLACK[0]) ** 2))
        findable[:, index] = inside & (tall > _FINDABLE_PX) & ~covers_pixels(camera.ignored, middle)
    return fit, findable


def support(cameras: Sequence[Camera], rows: Tracks, detections: Detections) -> tuple[Ints, Floats]:
    """For each row, how many cameras have a box on it, and how many should. `detections` are in frame order."""
    fit, findable = box_fits(cameras, rows, detections)
    return (fit > 0).sum(axis=1), findable.sum(axis=1).astype(float)


def clarity(cameras: Sequence[Camera], rows: Tracks, crowd: Tracks) -> Floats:
    """(rows, cameras): the height in pixels, less what nearer labels hide; 0 out of view. `crowd` is in frame order."""
    row, other = expand_ranges(*np.searchsorted(crowd.frame, [rows.frame, rows.frame + 1]))
    apart = np.linalg.norm(crowd.cuboids.position[other] - rows.cuboids.position[row], axis=1) > 0.15
    row, other = row[apart], other[apart]
    seen = np.zeros((len(rows), len(cameras)))
    of_people = (crowd.class_name == PERSON)[other] & _are_people(rows)
    for index, camera in enumerate(cameras):
        hidden = np.zeros(len(rows))
        for pairs, share in ((of_people, _hidden_by_people), (~of_people, _hidden_by_cuboids)):
            if pairs.any():
                np.maximum.at(hidden, row[pairs], share(camera, rows, crowd, row[pairs], other[pairs]))
        pixels, in_picture = _size_in(camera, rows)
        # Past the size of a crop, larger is no clearer.
        seen[:, index] = np.minimum(pixels, 200) * (1.02 - hidden) ** 2 * in_picture**4
    return seen


def _size_in(camera: Camera, rows: Tracks) -> tuple[Floats, Floats]:
    """In pixels, and the share of the crop that is in the picture."""
    if not _are_people(rows):
        bounds, in_picture = _bounds(camera, rows.cuboids)
        return np.sqrt(_area(bounds)), in_picture
    middle, tall, inside = _outlines(camera, rows.cuboids)
    # The crop is wider than the body.
    half = np.maximum(tall[:, None], 1) * [0.25, 0.5]
    inner = np.minimum(middle + half, [camera.width, camera.height]) - np.maximum(middle - half, 0)
    return inside * tall, np.clip(inner / (2 * half), 0, 1).prod(axis=1)


def _hidden_by_people(camera: Camera, rows: Tracks, crowd: Tracks, row: Ints, other: Ints) -> Floats:
    (middle, tall, _), (theirs, their_tall, _) = (_outlines(camera, each.cuboids) for each in (rows, crowd))
    reach = (tall[row] + their_tall[other])[:, None] / 2 * [_WIDTH_PER_HEIGHT, 1]
    own = np.maximum(tall[row, None], 1) * [_WIDTH_PER_HEIGHT, 1]
    shared = np.clip((reach - np.abs(theirs[other] - middle[row])) / own, 0, 1).prod(axis=1)
    return np.asarray(shared * (their_tall[other] > tall[row]))


def _hidden_by_cuboids(camera: Camera, rows: Tracks, crowd: Tracks, row: Ints, other: Ints) -> Floats:
    ours, theirs = _bounds(camera, rows.cuboids)[0][row], _bounds(camera, crowd.cuboids)[0][other]
    own_m, their_m = (np.linalg.norm(each.cuboids.position - camera.centre, axis=1) for each in (rows, crowd))
    return np.asarray(_shared(ours, theirs) / np.maximum(_area(ours), 1) * (their_m[other] < own_m[row]))
