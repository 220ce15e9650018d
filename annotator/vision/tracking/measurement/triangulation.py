"""One upright person fitted to several boxes, for many people at once."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from annotator.vision.tracking.measurement.boxes import FEET, Boxes
from calibration.arrays import Floats, Ints
from calibration.table import Table

HEIGHT_SIGMA_M = 0.14
_HIDDEN_FEET_M = 0.45
# Keeps the equations solvable when a box says nothing about its range.
_FAINT_PRIOR = 1e-5
_ROWS, _COLUMNS = np.triu_indices(3)


@dataclass(frozen=True, eq=False)
class PersonFit(Table):
    # The position's x and y, then the height.
    state: Annotated[Floats, 3]
    covariance: Annotated[Floats, 3, 3]


def fit_people(
    boxes: Boxes,
    person: Ints,
    count: int,
    height_m: float | Floats,
    height_sigma_m: float = HEIGHT_SIGMA_M,
    reweightings: int = 2,
) -> tuple[PersonFit, Floats]:
    """Robust least squares, where `person` numbers the boxes from 0 to `count`. Also each equation's last weight."""
    # With the boxes along the last axis, each step is arithmetic on long rows, and not on many tiny matrices.
    planes, offsets = np.ascontiguousarray(boxes.planes.T), np.ascontiguousarray(expected_offsets(boxes).T)
    precision = np.ascontiguousarray(1 / variances(boxes).T)
    products = np.concatenate([planes[_ROWS] * planes[_COLUMNS], planes * offsets])
    weights = precision.copy()
    if reweightings:
        # Start without trusting the feet, or a hidden pair would pull the fit to where it looks right.
        weights[FEET] *= 0.25
    for remaining in range(reweightings, -1, -1):
        sums = np.array([np.bincount(person, row, count) for row in np.einsum("pen,en->pn", products, weights)], float)
        information, pull = sums[:6], sums[6:]
        information[[0, 3, 5]] += np.array([[_FAINT_PRIOR], [_FAINT_PRIOR], [height_sigma_m**-2]])
        pull[2] += height_m / height_sigma_m**2
        covariance = _inverse_3x3(information)
        state = np.einsum("ijn,jn->in", covariance, pull)
        if remaining:
            misfit = (np.einsum("ken,kn->en", planes, state.take(person, axis=1)) - offsets) * np.sqrt(precision)
            weights = precision / (1 + misfit**2 / 5)
            # A box ends short of the feet far more often than beyond them.
            weights[FEET] /= 1 + np.maximum(misfit[FEET], 0) ** 2 / 8
    return PersonFit(state.T.copy(), covariance.T.copy()), weights.T


def expected_offsets(boxes: Boxes) -> Floats:
    offsets = boxes.offsets.copy()
    offsets[:, FEET] += _HIDDEN_FEET_M * boxes.feet_hidden**2
    return offsets


def variances(boxes: Boxes) -> Floats:
    variance = boxes.sigma_m**2
    variance[:, FEET] += _HIDDEN_FEET_M**2 * boxes.feet_hidden
    return variance


def misfit_cost(standardised: Floats) -> Floats:
    """A negative log likelihood from residuals over their sigmas, (3, ...). Hidden feet cost a bounded amount."""
    bearing, head, feet = standardised
    return np.asarray(0.5 * (bearing**2 + 0.7 * head**2 + np.minimum(feet, 2) ** 2))


def mahalanobis(offset: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """The squared distance of (..., 2) offsets under (..., 2, 2) covariances, and half their log determinant."""
    xx, xy, yy = covariance[..., 0, 0], covariance[..., 0, 1], covariance[..., 1, 1]
    distance, determinant = planar_mahalanobis(offset[..., 0], offset[..., 1], xx, xy, yy)
    return distance, 0.5 * np.log(determinant)


def planar_mahalanobis(x: Floats, y: Floats, xx: Floats, xy: Floats, yy: Floats) -> tuple[Floats, Floats]:
    """The same from separate arrays, which is faster for many pairs, and with the determinant itself."""
    determinant = np.maximum(xx * yy - xy * xy, 1e-12)
    return np.maximum(yy * x * x - 2 * xy * x * y + xx * y * y, 0) / determinant, determinant


def _inverse_3x3(upper: Floats) -> Floats:
    """(3, 3, n) from the upper triangles (6, n) of symmetric matrices. Cofactors are ten times faster than LAPACK."""
    a, b, c, d, e, f = upper
    xx, xy, xz, yy, yz, zz = d * f - e * e, c * e - b * f, b * e - c * d, a * f - c * c, b * c - a * e, a * d - b * b
    return np.asarray(np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]) / (a * xx + b * xy + c * xz))
