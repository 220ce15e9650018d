"""The example in docs/reference/python.md, installed as its reader would install it."""

import re
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

from annotator.vision.detection import load_detector
from annotator.vision.pipeline import propose_tracks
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


def test_the_example_detector():
    picture = np.zeros((100, 200, 3), np.uint8)
    picture[20:80, 50:70] = 255
    boxes, scores = load_detector("warm-bodies").detect(picture)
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
        tracker="by-hand",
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
        ("no-tracker", "lacks"),
    ],
)
def test_a_plugin_that_cannot_be_used_says_why(name, message):
    with pytest.raises(InputError, match=message):
        propose_tracks(*hall(seconds=1)[:3], tracker=name)
