"""The example in docs/reference/python.md, installed as its reader would install it."""

import re
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from annotator.vision.detection import load_detector
from annotator.vision.detection.clips import ClipSearch
from annotator.vision.pipeline import propose_tracks
from annotator.vision.plugins import is_plugin
from calibration.errors import InputError
from tests.vision.staging import hall, mota_and_idf1, painter, write_plugin

MANUAL = Path(__file__).parents[2] / "docs/reference/python.md"


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    section = MANUAL.read_text().partition("## Plugins")[2]
    code, project = (re.search(rf"```{language}\n(.*?)```", section, re.DOTALL)[1] for language in ("python", "toml"))
    groups = tomllib.loads(project)["project"]["entry-points"]
    groups["annotator.trackers"] |= {"broken": "my_lab:Missing", "no-tracker": "my_lab:Colours"}
    write_plugin(tmp_path, code, groups)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("my_lab", None)


@pytest.mark.parametrize("name", ["warm-bodies", "my_lab:WarmBodies"])
def test_the_example_detector(name):
    picture = np.zeros((100, 200, 3), np.uint8)
    picture[20:80, 50:70] = 255
    boxes, scores = load_detector(name).detect(picture)
    assert (boxes.tolist(), scores.tolist()) == ([[50, 20, 20, 60]], [1])


def test_the_example_embedder_and_tracker():
    cameras, instants, detections, truth = hall(seconds=4, people=3)
    stages = set()
    tracks = propose_tracks(
        cameras,
        instants,
        detections,
        pictures=painter(cameras, truth),
        backbone="colours",
        tracker="my_lab:ByHand",
        progress=lambda stage, _: stages.add(stage),
    )
    assert "Comparing appearance" in stages
    assert mota_and_idf1(truth, tracks)[1] > 85
    assert not np.array_equal(tracks.score, propose_tracks(cameras, instants, detections).score)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("typo", "not among the installed trackers: broken, by-hand"),
        ("broken", "failed to load"),
        ("no-tracker", "like annotator.vision.pipeline.Tracker, with `track`, which Colours lacks"),
        ("my_lab:Missing", "has no attribute 'Missing'"),
        ("your_lab:ByHand", "put its folder on PYTHONPATH"),
    ],
)
def test_a_plugin_that_cannot_be_used_says_why(name, message):
    with pytest.raises(InputError, match=message):
        propose_tracks(*hall(seconds=1)[:3], tracker=name)


def test_a_models_name_or_folder_is_not_taken_for_a_class(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "C:models").mkdir()
    names = [
        "timm/resnet18.a1_in1k",
        "resnet18",
        "hf_hub:timm/resnet18",
        r"C:\models",
        "C:models",
        "lab.models:Outer.Inner",
    ]
    assert [name for name in names if is_plugin("embedders", name)] == names[-1:]


def returning(monkeypatch, name, method, result):
    """The example's class, changed to return that."""
    monkeypatch.setattr(f"my_lab.{name}.{method}", lambda *_: result)
    return f"my_lab:{name}"


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (np.ones((2, 5)), r"detect must return a tuple \(boxes, scores\), not ndarray of shape \(2, 5\)"),
        ((np.ones((2, 5)), np.ones(2)), r"boxes must be .* of shape \(n, 4\), not ndarray of shape \(2, 5\)"),
        (([[1, 2, 3, 4]], [1, 1]), r"scores must be .* of shape \(1,\), not list of length 2"),
        (([[1, 2, 3, np.inf]], [1]), "but one is inf"),
    ],
)
def test_a_detector_is_told_what_it_must_return(monkeypatch, result, message):
    search = ClipSearch(None, load_detector(returning(monkeypatch, "WarmBodies", "detect", result)), [np.empty((0, 4))])
    instants = [(0, {0: np.zeros((100, 200, 3), np.uint8)})]
    with pytest.raises(InputError, match=message):
        list(search(instants))
    returning(monkeypatch, "WarmBodies", "detect", ([], []))
    assert [len(found) for *_, found in search(instants)] == [0]


def test_a_tracker_and_an_embedder_are_told_what_they_must_return(monkeypatch):
    *scene, truth = hall(seconds=4, people=3)
    for result, message in [
        (None, "result must be annotator.data.tables.Tracks, not None"),
        (replace(truth, cuboids=truth.cuboids.position), "must be calibration.cuboid.Cuboids, not ndarray"),
        (replace(truth, id=truth.id / 2), "`id` of the tracker's result must be an array of whole numbers"),
        (replace(truth, frame=truth.frame + 1000), "must be among the frames"),
    ]:
        with pytest.raises(InputError, match=message):
            propose_tracks(*scene, tracker=returning(monkeypatch, "ByHand", "track", result))
    with pytest.raises(InputError, match=r"vectors must be .* of shape \(\d+, length\), not dict"):
        propose_tracks(
            *scene, pictures=painter(scene[0], truth), backbone=returning(monkeypatch, "Colours", "embed", {})
        )
