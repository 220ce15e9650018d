"""What differs from one site and detector to the next, estimated from boxes that several views agree on."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag

from annotator.vision.tracking.measurement.boxes import Boxes
from annotator.vision.tracking.measurement.rig import NOMINAL_HEIGHT_M, Rig
from annotator.vision.tracking.measurement.triangulation import PersonFit, fit_people
from calibration.arrays import Bools, Floats, Ints

_USUAL_NOISE_M = 0.1
_LEAST_NOISE_M = 0.03
# A camera's angular errors match its other errors at this range.
_NOISY_RANGE_M = 25.0
# The prior spread of a bias: a constant in metres, and its slope along x and y.
_BIAS_SIGMA = np.array([0.12, 0.012, 0.012])
_DRIFT_SIGMA_M = 0.005
# Consecutive observations of a few people repeat the same errors, so many count as no more than this.
_MOST_INDEPENDENT = 150
# Relative to the detector's high scores.
_LEAST_SCORE = 0.2


@dataclass(frozen=True, eq=False)
class NoiseModel:
    # (cameras, 3, 3): each equation's error in metres as a + b x + c y. To first order this covers a wrong pose or
    # focal length, a tilted floor, and a detector that pads its boxes.
    bias: Floats
    # (cameras, 3): the noise that is left.
    noise_m: Floats
    # (cameras,): the share of people in plain view that get a box.
    recall: Floats
    height_m: float = NOMINAL_HEIGHT_M
    # What the detector gives a clear person; None if its scores say nothing.
    high_score: float | None = None

    @classmethod
    def unknown(cls, cameras: int) -> "NoiseModel":
        return cls(np.zeros((cameras, 3, 3)), np.full((cameras, 3), _USUAL_NOISE_M), np.full(cameras, 0.8))

    def with_scores(self, scores: Floats) -> "NoiseModel":
        high = float(np.quantile(scores, 0.9)) if len(scores) and np.ptp(scores) > 0 else 0.0
        return replace(self, high_score=high if high > 0 else None)

    def correct(self, rig: Rig, boxes: Boxes) -> Boxes:
        """Boxes as `measure` gave them, without their bias, with their noise, and with scores from 0 to 1."""
        bias, planes, range_m = self.bias[boxes.camera], boxes.planes.copy(), boxes.apparent_range_m
        planes[..., :2] -= bias[..., 1:]
        pixel_m = 0.7 * range_m / rig.focal_px[boxes.camera]
        noise_m = self.noise_m[boxes.camera] * _range_factor(boxes)
        sigma_m = np.sqrt(boxes.sigma_m**2 + noise_m**2 + pixel_m[:, None] ** 2)
        score = np.clip(boxes.score / self.high_score, 0, 1) if self.high_score else np.ones(len(boxes))
        return replace(boxes, planes=planes, offsets=boxes.offsets + bias[..., 0], sigma_m=sigma_m, score=score)

    def worth_tracking(self, boxes: Boxes) -> Bools:
        return boxes.score >= (_LEAST_SCORE * self.high_score if self.high_score else -np.inf)

    def refitted(self, rig: Rig, boxes: Boxes, person: Ints) -> "NoiseModel":
        """From uncorrected boxes, where those with the same `person` show one person at one frame."""
        _, person, views = np.unique(person, return_inverse=True, return_counts=True)
        shared = views[person] > 1
        boxes, person = boxes[shared], np.unique(person[shared], return_inverse=True)[1]
        if (count := int((views > 1).sum())) < 5:
            return self
        noise = self
        for _ in range(4):
            corrected = noise.correct(rig, boxes)
            fit, weights = fit_people(corrected, person, count, noise.height_m)
            height_m = (count * np.median(fit.state[:, 2]) + 10 * NOMINAL_HEIGHT_M) / (count + 10)
            bias = noise.bias + _bias_step(noise.bias, corrected, person, fit, weights)
            noise = replace(
                noise, bias=bias, noise_m=_noise(len(rig), corrected, person, fit, weights), height_m=height_m
            )
        return noise

    def with_recall(self, seen: Floats, exposure: Floats) -> "NoiseModel":
        """From (observations, cameras) tables. A camera is judged only on people whom two others confirm."""
        confirmed = (seen.sum(axis=1, keepdims=True) - seen >= 2) * exposure
        return replace(self, recall=((confirmed * seen).sum(axis=0) + 8) / (confirmed.sum(axis=0) + 10))


def _range_factor(boxes: Boxes) -> Floats:
    return np.asarray(np.hypot(1, boxes.apparent_range_m / _NOISY_RANGE_M)[:, None])


def _bias_step(bias: Floats, boxes: Boxes, person: Ints, fit: PersonFit, weights: Floats) -> Floats:
    """A Gauss-Newton step with the people's positions eliminated, as in bundle adjustment."""
    cameras, state = len(bias), fit.state[person]
    basis = np.c_[np.ones(len(state)), state[:, :2]]
    weighted = weights[..., None] * basis[:, None]
    direct, gradient = np.zeros((cameras, 3, 3, 3)), np.zeros((cameras, 3, 3))
    np.add.at(direct, boxes.camera, weighted[..., None] * basis[:, None, None])
    np.add.at(gradient, boxes.camera, weighted * boxes.residuals(state)[..., None])
    coupling = np.zeros((len(fit), 3, cameras, 3, 3))
    coupling[person, :, boxes.camera] = np.einsum("nek,neb->nkeb", boxes.planes, weighted)
    flat = coupling.reshape(len(fit), 3, -1)
    response = fit.covariance @ flat
    absorbed = flat.reshape(-1, bias.size).T @ response.reshape(-1, bias.size)

    # Shrinking the whole scene would shrink every residual. So the biases may bring the cameras into agreement,
    # but not shift, turn or scale the crowd.
    modes = np.linalg.qr(np.c_[np.ones(len(fit)), fit.state[:, :2]])[0] / np.sqrt(len(fit))
    drift = np.einsum("nm,nkb->mkb", modes, response).reshape(-1, bias.size) / _DRIFT_SIGMA_M
    prior = np.diag(np.tile(_BIAS_SIGMA**-2, 3 * cameras)) + drift.T @ drift

    trust = min(0.5, _MOST_INDEPENDENT / len(fit))
    information = trust * (block_diag(*direct.reshape(-1, 3, 3)) - absorbed) + prior
    return np.linalg.solve(information, trust * gradient.ravel() - prior @ bias.ravel()).reshape(bias.shape)


def _noise(cameras: int, boxes: Boxes, person: Ints, fit: PersonFit, weights: Floats) -> Floats:
    # A fit bends towards its own boxes, which hides this share of their variance.
    leverage = weights * np.einsum("nek,nek->ne", boxes.planes @ fit.covariance[person], boxes.planes)
    error = np.abs(boxes.residuals(fit.state[person])) / np.sqrt(np.maximum(1 - leverage, 0.05)) / _range_factor(boxes)
    telling = (leverage < 0.85) & ~boxes.cut
    noise = np.empty((cameras, 3))
    for equation in range(3):
        pooled = _spread(error[telling[:, equation], equation], _USUAL_NOISE_M)
        for camera in range(cameras):
            noise[camera, equation] = _spread(error[telling[:, equation] & (boxes.camera == camera), equation], pooled)
    return np.maximum(noise, _LEAST_NOISE_M)


def _spread(errors: Floats, prior: float) -> float:
    """A standard deviation that ignores outliers, and stays near `prior` until there are enough errors."""
    measured = float(np.quantile(errors, 0.68)) if len(errors) else prior
    return (len(errors) * measured + 15 * prior) / (len(errors) + 15)
