import pytest
import torch

from annotator.vision.devices import best_device

RECENT = "sm_75 sm_80 sm_86 sm_90 sm_100 sm_120 compute_120"


@pytest.fixture
def install(monkeypatch):
    def pretend(built_for, capability):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "get_arch_list", built_for.split)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)

    return pretend


@pytest.mark.parametrize(
    ("built_for", "capability", "device"),
    [
        (RECENT, (6, 1), "cpu"),
        (RECENT, (7, 0), "cpu"),
        (RECENT, (7, 5), "cuda"),
        (RECENT, (8, 9), "cuda"),
        (RECENT, (13, 0), "cuda"),
        ("sm_80 sm_90", (12, 0), "cpu"),
        ("sm_80 sm_90 compute_90", (12, 0), "cuda"),
        ("sm_90a compute_90a", (9, 0), "cuda"),
        ("sm_90a compute_90a", (10, 0), "cpu"),
        ("sm_100a", (10, 3), "cpu"),
        ("sm_100f", (10, 3), "cuda"),
        ("compute_100f", (12, 0), "cpu"),
        ("gfx90a gfx1100", (11, 0), "cuda"),
        ("", (8, 6), "cuda"),
    ],
)
def test_the_gpu_is_used_only_if_torch_has_code_for_it(install, caplog, built_for, capability, device):
    install(built_for, capability)
    assert best_device().type == device
    assert bool(caplog.text) == (device == "cpu")


def test_the_log_says_why_the_gpu_is_not_used(install, caplog):
    install(RECENT, (6, 1))
    best_device()
    assert f"compute capability 6.1, but torch {torch.__version__} was built for {RECENT}." in caplog.text


def test_without_a_gpu_nothing_is_logged(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert (best_device().type, caplog.text) == ("cpu", "")
