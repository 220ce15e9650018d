"""One upright person fitted to several boxes, for many people at once."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from annotator.data.columns import sum_by
from annotator.vision.tracking.measurement.boxes import FEET, Boxes
from calibration.arrays import Floats, Ints
from calibration.table import Table

HEIGHT_SIGMA_M = 0.14
_HIDDEN_FEET_M = 0.45
# Keeps the equations solvable when a box says nothing about its range.
_FAINT_PRIOR = 1e-5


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
    offsets, precision = expected_offsets(boxes), 1 / variances(boxes)
    weights = precision.copy()
    if reweightings:
        # Start without trusting the feet, or a hidden pair would pull the fit to where it looks right.
        weights[:, FEET] *= 0.25
    for remaining in range(reweightings, -1, -1):
        weighted = (boxes.planes * weights[..., None]).transpose(0, 2, 1)
        information = sum_by(person, weighted @ boxes.planes, count)
        information += np.diag([_FAINT_PRIOR, _FAINT_PRIOR, height_sigma_m**-2])
        pull = sum_by(person, np.einsum("nke,ne->nk", weighted, offsets), count)
        pull[:, 2] += height_m / height_sigma_m**2
        covariance = _inverse_3x3(information)
        state = np.einsum("nij,nj->ni", covariance, pull)
        if remaining:
            misfit = (boxes.residuals(state[person]) + boxes.offsets - offsets) * np.sqrt(precision)
            weights = precision / (1 + misfit**2 / 5)
            # A box ends short of the feet far more often than beyond them.
            weights[:, FEET] /= 1 + np.maximum(misfit[:, FEET], 0) ** 2 / 8
    return PersonFit(state, covariance), weights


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
    x, y, a, b, c = offset[..., 0], offset[..., 1], covariance[..., 0, 0], covariance[..., 0, 1], covariance[..., 1, 1]
    determinant = np.maximum(a * c - b * b, 1e-12)
    return np.maximum(c * x * x - 2 * b * x * y + a * y * y, 0) / determinant, 0.5 * np.log(determinant)


def _inverse_3x3(symmetric: Floats) -> Floats:
    """By cofactors, which for many small matrices is ten times faster than LAPACK."""
    a, b, c, _, d, e, _, _, f = symmetric.reshape(-1, 9).T
    xx, xy, xz, yy, yz, zz = d * f - e * e, c * e - b * f, b * e - c * d, a * f - c * c, b * c - a * e, a * d - b * b
    cofactors = np.stack([xx, xy, xz, xy, yy, yz, xz, yz, zz]) / (a * xx + b * xy + c * xz)
    return np.asarray(cofactors.T.reshape(-1, 3, 3))
