"""How well one stretch of a path continues another."""

import numpy as np

from calibration.arrays import Floats

# A velocity is measured over this long.
HEADING_S = 0.6


def motion_odds(offset: Floats, leaving: Floats, arriving: Floats, gap_s: Floats, hurry: Floats) -> Floats:
    """The log odds for one person, from the (n, 2) offsets over the gaps and the velocities on both sides.

    The miss and the turn have Student's distribution.
    """
    sigma_m, sigma_m_s = 0.3 + 0.4 * hurry * gap_s, hurry * np.sqrt(0.3 + 0.4 * gap_s)
    miss = np.linalg.norm(offset - gap_s[:, None] * (leaving + arriving) / 2, axis=1) / sigma_m
    turn = np.linalg.norm(arriving - leaving, axis=1) / sigma_m_s
    return np.asarray(4 - 2 * np.log(sigma_m / 0.3) - 3 * np.log1p(miss**2 / 4) - 3 * np.log1p(turn**2 / 4))
