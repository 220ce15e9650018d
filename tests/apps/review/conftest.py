import numpy as np
import pytest

from annotator.apps.accounts.services import open_project
from annotator.apps.sequences.services import adopt_frames, create_sequence
from annotator.data.tables import Instants
from annotator.formats.scene import Scene
from calibration.region import Region
from tests.apps.review.staging import Reviewer
from tests.editing import Editor
from tests.scenes import corner_cameras


@pytest.fixture
def hall(db):
    """Ten seconds without pictures, four frames a second."""
    cameras = corner_cameras()
    sequence = create_sequence(open_project("Lab"), "hall", Scene(cameras, [None] * 4, 4, Region(-4, -4, 4, 4)))
    adopt_frames(sequence, Instants(np.arange(40), np.arange(40) / 4))
    return sequence


@pytest.fixture
def reviewer(hall):
    return Reviewer(Editor(hall, "annotator"))
