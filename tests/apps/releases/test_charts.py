from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from xml.etree import ElementTree

import matplotlib
import pytest

from annotator.apps.releases.frozen.charts import _svg, charts_of
from annotator.apps.releases.frozen.coverage import Coverage, Field
from annotator.apps.releases.frozen.statistics import FramesBar

NAMES = ["$x^2$ <b>&", "$\\nonsense{$", "_北門", "كاميرا", "हिन्दी"]
SQUARE = [[[0, 0], [4, 0], [4, 4], [0, 4]]]


def drawn(cameras=NAMES, shape=SQUARE):
    fields = [Field(name, [index, 5], shape) for index, name in enumerate(cameras)]
    coverage = Coverage([-1, -1, 6, 9], shape, fields, [shape] * len(shape), 16, [0, 1], 1)
    bars = [FramesBar(frame, frame, frame, name) for frame, name in enumerate(NAMES)]
    sequence = SimpleNamespace(people_per_frame=bars, coverage=coverage)
    _svg.cache_clear()
    with ThreadPoolExecutor(3) as pool:
        charts = charts_of(SimpleNamespace(track_lengths=[], sequences=[sequence]), NAMES)
        return dict(zip(charts, pool.map(lambda draw: draw(), charts.values()), strict=True))


@pytest.mark.filterwarnings("error")
def test_names_stay_text_and_nothing_needs_a_style_that_the_page_forbids():
    charts = drawn([*NAMES, "a\0b"])
    for name in ("people-per-frame-1.svg", "fields-of-view-1.svg"):
        svg = ElementTree.fromstring(charts[name])
        assert {each.text for each in svg.iterfind(".//{*}text")} >= set(NAMES)
        assert not [each for each in svg.iter() if "style" in each.attrib or each.tag.endswith("style")]


def test_the_bytes_are_the_same_again_whatever_the_users_own_settings():
    with matplotlib.rc_context({"axes.linewidth": 7, "text.usetex": True}):
        with_settings = drawn(shape=[])
    assert drawn(shape=[]) == with_settings
