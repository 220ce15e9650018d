import numpy as np
import pytest

from annotator.apps.accounts.services import open_project
from annotator.apps.sequences.services import adopt_frames, create_sequence
from annotator.data.tables import Instants, Tracks
from annotator.formats.scene import Scene
from annotator.formats.tracks_csv import write_tracks
from calibration.region import Region
from tests.apps.review.staging import Reviewer
from tests.editing import Editor, command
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


@pytest.fixture
def imported(hall, tmp_path):
    def run(kind, parts, classes=None, *options):
        tracks = Tracks.concatenate(parts).in_frame_order()
        write_tracks(tmp_path / "tracks.csv", tracks.with_classes(classes or {}))
        (tmp_path / "frames.txt").write_text("\n".join(map(str, np.unique(tracks.frame))))
        command(kind, "hall", tmp_path / "tracks.csv", *options)
        return hall.runs.last()

    return run
