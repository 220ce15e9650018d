"""Names for the array types in signatures."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
# Each is a `str`.
Names = NDArray[np.object_]
# Height x width x 3, RGB.
Picture = NDArray[np.uint8]
