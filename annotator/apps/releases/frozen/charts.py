"""The statistics as SVG files. The page shows the same ones, so they read on white and on black.

matplotlib is slow to import and takes memory, so import this module only to draw.
"""

import io
import re
import threading
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from xml.etree import ElementTree

import numpy as np
from cachetools import LRUCache, cached
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from annotator.apps.releases.frozen.coverage import Coverage, Shape
from annotator.apps.releases.frozen.statistics import Bar, FramesBar, Statistics

# The front end has the same, in the same order.
COLOURS = ("#5b9bf5", "#e0a03c", "#45b880", "#c084e8", "#e8776e", "#3fb8c8")
_INK, _DARK, _WIDTH = "#7d8898", "#14181f", 800
_STYLE = {
    # Text stays text, so the viewer's fonts show a name in any script, and a `$` in it starts no formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    # Or the ids in a file would be random.
    "svg.hashsalt": "annotator",
    # The font that comes with matplotlib, so that every machine measures text alike.
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 12,
    "axes.axisbelow": True,
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), _INK),
    **{"axes.spines.top": False, "axes.spines.right": False, "axes.formatter.useoffset": False},
    **{"legend.frameon": False, "legend.handlelength": 0.8, "legend.handletextpad": 0.4, "legend.borderaxespad": 0},
}
# A style is a setting of the whole process.
_DRAWING = threading.Lock()
ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")


def _figure(height: float, left: float, bottom: float, top: float) -> tuple[Figure, Axes]:
    """The figure's height and its margins are in the SVG's units."""
    box = (left / _WIDTH, bottom / height, (_WIDTH - left - 20) / _WIDTH, (height - bottom - top) / height)
    figure = Figure((_WIDTH / 72, height / 72), dpi=72)
    return figure, figure.add_axes(box)


def _bars(bars: Sequence[Bar], label: str, splits: Sequence[str] = (), *, ranges: bool = False) -> Figure:
    def colour(split: str) -> str:
        return COLOURS[splits.index(split) % len(COLOURS) if splits else 0]

    figure, axes = _figure(220, left=70, bottom=44, top=28)
    half = 0.47 if len(bars) < 60 else 0.5
    faint = [isinstance(bar, FramesBar) and not bar.done for bar in bars]
    corners = [
        [(x - half, 0), (x - half, bar.value), (x + half, bar.value), (x + half, 0)] for x, bar in enumerate(bars)
    ]
    fills = [to_rgba(colour(bar.split), 0.35 if is_faint else 1) for bar, is_faint in zip(bars, faint, strict=True)]
    axes.add_collection(PolyCollection(corners, facecolors=fills, linewidths=0, gid="bars"))
    ticks = range(0, len(bars), -(-len(bars) // (10 if ranges else 8)) or 1)
    names = [f"{bar.first}-{bar.last}" if ranges and bar.last > bar.first else str(bar.first) for bar in bars]
    axes.set_xticks(ticks, [names[tick] for tick in ticks])
    levels = MaxNLocator(4, steps=[1, 2, 5, 10], integer=True).tick_values(0, max([1, *(bar.value for bar in bars)]))
    axes.set_yticks(levels, [f"{level:,.0f}" for level in levels])
    axes.set(xlim=(-0.5, max(len(bars), 1) - 0.5), ylim=(0, levels[-1]), xlabel=label, ylabel="People")
    axes.grid(axis="y", color=_INK, alpha=0.25)
    if shown := list(dict.fromkeys(bar.split for bar in bars if bar.split)):
        keys = [Patch(facecolor=colour(split), label=split) for split in shown]
        axes.legend(handles=keys, ncols=len(keys), loc="lower left", bbox_to_anchor=(0, 1.02))
    if any(faint):
        axes.set_title("Faint frames are not done: people may be missing", loc="right", size=12, y=1.02)
    return figure


def _map(coverage: Coverage) -> Figure:
    """A site that is longer in y is turned a quarter, so that it fills a page's width."""
    x0, y0, x1, y1 = coverage.bounds
    turned = y1 - y0 > x1 - x0
    across, down, order = ((y0, y1), (x1, x0), -1) if turned else ((x0, x1), (y0, y1), 1)
    figure, axes = _figure(min(480, 690 * np.ptp(down) / np.ptp(across)) + 94, left=90, bottom=74, top=20)
    names = ("x (m)", "y (m)")[::order]
    axes.set(xlim=across, ylim=down, xlabel=names[0], ylabel=names[1], aspect="equal")
    axes.ticklabel_format(style="plain")
    axes.locator_params(nbins=6)

    def draw(shape: Shape, **look: object) -> None:
        rings = (Path(np.array([*ring, ring[0]])[:, ::order], closed=True) for ring in shape)
        axes.add_artist(PathPatch(Path.make_compound_path(*rings), fill="facecolor" in look, **look))

    levels = len(coverage.levels)
    # Laid over each other, they come to 0.8.
    opacity = 1 - 0.2 ** (1 / max(levels, 2))
    for level in coverage.levels:
        draw(level, facecolor=COLOURS[0], alpha=opacity, linewidth=0)
    for index, camera in enumerate(coverage.cameras):
        colour, place = COLOURS[1 + index % (len(COLOURS) - 1)], camera.position[:2][::order]
        draw(camera.shape, edgecolor=colour, alpha=0.8)
        axes.plot(*place, "o", markersize=10, color=colour, markeredgecolor=_DARK)
        plate = {"boxstyle": "round,pad=0.15", "facecolor": _DARK, "linewidth": 0}
        # XML cannot hold these, even escaped.
        name = re.sub("[\0-\x1f\ufffe\uffff]", " ", camera.name)
        axes.annotate(
            name, (place[0], place[1]), (0, 11), textcoords="offset points", ha="center", color="w", bbox=plate
        )
    draw(coverage.region, edgecolor="w", linewidth=3.5)
    draw(coverage.region, edgecolor=_DARK, linewidth=1.5, linestyle="--")
    counts = range(1, levels + 1, -(-levels // 10) or 1)
    keys = [Patch(facecolor=COLOURS[0], alpha=1 - (1 - opacity) ** count, label=str(count)) for count in counts]
    keys.insert(0, Patch(visible=False, label="Seen by"))
    figure.legend(handles=keys, ncols=len(keys), loc="lower center", columnspacing=1)
    return figure


# Every archive's card has them, and they take longer than writing a short release.
@cached(LRUCache(64), key=lambda _, draw: repr((draw.args, draw.keywords)), lock=threading.Lock())
def _svg(title: str, draw: partial[Figure]) -> bytes:
    with _DRAWING, style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type")) | {"Title": title}
        draw().savefig(content := io.BytesIO(), format="svg", transparent=True, metadata=metadata)
    svg = ElementTree.fromstring(content.getvalue())
    svg.attrib |= {"fill-rule": "evenodd", "stroke-linejoin": "round"}
    svg.attrib |= {side: svg.attrib[side].removesuffix("pt") for side in ("width", "height")}
    for element in list(svg.iter()):
        # The server's Content-Security-Policy allows no inline style, so each property becomes an attribute.
        element[:] = [child for child in element if not child.tag.endswith(("}style", "}metadata"))]
        element.attrib |= re.findall(r"([\w-]+): *([^;]+)", element.attrib.pop("style", ""))
        if element.get("id") == "bars":
            # Or the seams between thin bars would show.
            element.set("shape-rendering", "crispEdges")
        element.tag = element.tag.rpartition("}")[2]
    svg.set("xmlns", "http://www.w3.org/2000/svg")
    return ElementTree.tostring(svg, "unicode").encode()


def charts_of(statistics: Statistics, splits: Sequence[str]) -> dict[str, Callable[[], bytes]]:
    """What draws each file, by its name. A sequence's are numbered from 1."""
    lengths = partial(_bars, statistics.track_lengths, "Frames that a person is in", ranges=True)
    charts = {"track-lengths": ("People", lengths)}
    for number, sequence in enumerate(statistics.sequences, start=1):
        charts[f"people-per-frame-{number}"] = "People", partial(_bars, sequence.people_per_frame, "Frame", splits)
        charts[f"fields-of-view-{number}"] = "The cameras' fields of view", partial(_map, sequence.coverage)
    return {f"{name}.svg": partial(_svg, *chart) for name, chart in charts.items()}
