import numpy as np
import pytest
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from calibration.adjustment import Adjustment, Term, rotated

X = np.linspace(0, 2, 30)
ROWS = [("curve", np.zeros(30, int))]


def test_the_robust_minimum_is_scipys_and_held_values_stay():
    y = 2 * np.exp(-1.3 * X) + 0.5 + np.random.default_rng(0).normal(0, 0.02, 30) + 3 * (np.arange(30) == 7)

    def residuals(curve):
        return ((curve[:, 0] * np.exp(curve[:, 1] * X) + curve[:, 2] - y) / 0.02)[:, None]

    adjustment = Adjustment([Term(residuals, ROWS, doubt=3)], {"curve": np.array([[True, True, False]])})
    found = adjustment.solved({"curve": np.array([[1.5, -1, 0.5]])}, tolerance=1e-10)["curve"][0]
    scipys = least_squares(lambda x: residuals(np.array([[*x, 0.5]]))[:, 0], [1.5, -1], loss="cauchy", f_scale=3).x
    assert found == pytest.approx([*scipys, 0.5], abs=1e-4)


def test_the_deviation_of_a_mean_falls_with_the_root_of_the_count():
    adjustment = Adjustment([Term(lambda mean: (mean - X[:, None]) / 2, ROWS)], {"curve": np.array([[True]])})
    assert adjustment.deviations({"curve": np.ones((1, 1))}, "curve")[0, 0] == pytest.approx(2 / np.sqrt(30))


def test_vectors_turn_as_scipy_turns_them():
    turns, vectors = np.random.default_rng(0).normal(size=(2, 10, 3))
    turns[0] = 0
    assert rotated(turns, vectors) == pytest.approx(Rotation.from_rotvec(turns).apply(vectors))
