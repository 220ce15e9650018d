import pytest
import torch

from annotator.apps.jobs.runner import run_job
from tests.editing import command


@pytest.fixture(autouse=True)
def quick_training(settings, tiny_backbone, monkeypatch):
    settings.BACKBONE = str(tiny_backbone)
    monkeypatch.setattr("annotator.vision.reid.model.REID_STEPS", 6)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def labelled(sequence, scene_folder):
    command("import_labels", "walk", scene_folder / "truth.csv")
    return sequence


@pytest.fixture
def finish(sequence):
    """Runs the job that a response has started, and returns it."""

    def run(response):
        assert response.status_code == 202, response.content
        run_job(response.json()["id"])
        return sequence.jobs.get(pk=response.json()["id"])

    return run
