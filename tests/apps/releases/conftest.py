import pytest

from tests.apps.releases.staging import Curator
from tests.editing import command


@pytest.fixture
def labelled(sequence, scene_folder):
    """Three people in 16 frames, all done."""
    command("import_labels", "walk", scene_folder / "truth.csv")
    return sequence


@pytest.fixture
def curator(sequence):
    return Curator(sequence)
