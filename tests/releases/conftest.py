import pytest

from tests.editing import command
from tests.releases.staging import Curator


@pytest.fixture
def labelled(sequence, scene_folder):
    """Three people in 16 frames, all done."""
    command("import_labels", "walk", scene_folder / "truth.csv")
    return sequence


@pytest.fixture
def curator(sequence):
    return Curator(sequence)
