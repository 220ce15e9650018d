"""Every state that the tracker considered, proposed or not. A review starts from these."""

from dataclasses import dataclass

from annotator.data.tables import Tracks
from calibration.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Candidates:
    # The id is a tracklet's, not a proposed track's. The score is the probability that a person stands there.
    states: Tracks
    # (states, cameras): the rows of the detections that show each, or -1.
    boxes: Ints
    # How many cameras have each place in view.
    coverage: Floats
