"""The statistics as SVG files. The page shows the same ones, so they read on white and on black."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from annotator.apps.releases.frozen.coverage import Coverage, Shape
from annotator.apps.releases.frozen.statistics import Bar, FramesBar, Statistics

# The front end has the same, in the same order.
COLOURS = ("#5b9bf5", "#e0a03c", "#45b880", "#c084e8", "#e8776e", "#3fb8c8")
_INK, _WIDTH = "#7d8898", 800


def _canvas(height: float, title: str, width: float = _WIDTH) -> Element:
    size = {"viewBox": f"0 0 {width:.0f} {height:.0f}", "width": f"{width:.0f}", "height": f"{height:.0f}"}
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif", "font-size": "12"} | size)
    _add(svg, "title", title)
    return svg


def _add(parent: Element, tag: str, text: str | None = None, **attributes: float | str) -> Element:
    written = {
        name.replace("_", "-"): value if isinstance(value, str) else f"{value:.1f}"
        for name, value in attributes.items()
    }
    element = SubElement(parent, tag, written)
    # XML cannot hold these, even escaped.
    element.text = text and re.sub("[\0-\x1f\ufffe\uffff]", " ", text)
    return element


def _label(svg: Element, text: str, x: float, y: float, anchor: str = "middle") -> None:
    _add(svg, "text", text, x=x, y=y, fill=_INK, text_anchor=anchor)


def _round_step(least: float) -> float:
    """1, 2 or 5 times a power of ten, from 1 up."""
    return float(next(step * 10**power for power in range(12) for step in (1, 2, 5) if step * 10**power >= least))


def _bars(bars: Sequence[Bar], title: str, axis: str, splits: Sequence[str] = (), *, ranges: bool = False) -> bytes:
    left, right, top, bottom = 44, _WIDTH - 20, 24, 170
    svg = _canvas(210, title)
    step = _round_step(max((bar.value for bar in bars), default=1) / 4)
    most = step * max(np.ceil(max((bar.value for bar in bars), default=1) / step), 1)
    for level in np.arange(0, most + step / 2, step).tolist():
        y = bottom - (bottom - top) * level / most
        _add(svg, "line", x1=left, x2=right, y1=y, y2=y, stroke=_INK, stroke_opacity="0.25")
        _label(svg, f"{level:,.0f}", left - 6, y + 4, "end")
    width, every = (right - left) / max(len(bars), 1), -(-len(bars) // (10 if ranges else 8))
    gap, faint = 2 if width > 12 else 0, [isinstance(bar, FramesBar) and not bar.done for bar in bars]
    # Or the seams between thin bars would show.
    group = _add(svg, "g", shape_rendering="crispEdges")
    for index, bar in enumerate(bars):
        x, height = left + index * width, (bottom - top) * bar.value / most
        colour = COLOURS[splits.index(bar.split) % len(COLOURS) if splits else 0]
        style = {"fill": colour} | ({"fill_opacity": "0.35"} if faint[index] else {})
        _add(group, "rect", None, x=x + gap / 2, y=bottom - height, width=width - gap + 0.1, height=height, **style)
        if index % every == 0:
            text = f"{bar.first}-{bar.last}" if ranges and bar.last > bar.first else str(bar.first)
            _label(svg, text, x + width / 2, bottom + 16)
    _label(svg, axis, (left + right) / 2, bottom + 35)
    x = left
    for name in dict.fromkeys(bar.split for bar in bars if bar.split):
        _add(svg, "rect", x=x, y=3, width=10, height=10, fill=COLOURS[splits.index(name) % len(COLOURS)])
        _label(svg, name, x + 14, 12, "start")
        x += 30 + 7 * len(name)
    if any(faint):
        _label(svg, "Faint frames are not done: people may be missing", right, 12, "end")
    return tostring(svg, "unicode").encode()


def _map(coverage: Coverage) -> bytes:
    """A site that is longer in y is turned a quarter, so that it fills a page's width."""
    x0, y0, x1, y1 = coverage.bounds
    turned = y1 - y0 > x1 - x0
    across, down = (y1 - y0, x1 - x0) if turned else (x1 - x0, y1 - y0)
    scale = min(_WIDTH / across, 480 / down)
    margin, height = (_WIDTH - across * scale) / 2, down * scale
    svg = _canvas(height + 44, "The cameras' fields of view, and their overlap")

    def place(x: float, y: float) -> tuple[float, float]:
        right, below = (y - y0, x - x0) if turned else (x - x0, y1 - y)
        return margin + right * scale, below * scale

    def draw(shape: Shape, **style: str) -> None:
        rings = ("M" + " ".join("{:.1f},{:.1f}".format(*place(*point)) for point in ring) + "Z" for ring in shape)
        _add(svg, "path", d="".join(rings), fill_rule="evenodd", **style)

    levels = len(coverage.levels)
    # Laid over each other, they come to 0.8.
    opacity = 1 - 0.2 ** (1 / max(levels, 2))
    for level in coverage.levels:
        draw(level, fill=COLOURS[0], fill_opacity=f"{opacity:.3f}")
    for index, camera in enumerate(coverage.cameras):
        draw(camera.shape, fill="none", stroke=COLOURS[1 + index % (len(COLOURS) - 1)], stroke_opacity="0.8")
    draw(coverage.region, fill="none", stroke="#ffffff", stroke_width="3.5")
    draw(coverage.region, fill="none", stroke="#14181f", stroke_width="1.5", stroke_dasharray="6 4")
    for index, camera in enumerate(coverage.cameras):
        (x, y), colour = place(*camera.position), COLOURS[1 + index % (len(COLOURS) - 1)]
        _add(svg, "circle", cx=x, cy=y, r=5, fill=colour, stroke="#14181f")
        halo = {"stroke": "#14181f", "stroke_width": "3", "paint_order": "stroke", "stroke_linejoin": "round"}
        _add(svg, "text", camera.name, x=x, y=y - 9, fill="#ffffff", text_anchor="middle", **halo)
    _label(svg, "Seen by", 0, height + 28, "start")
    for place_, seen_by in enumerate(range(1, levels + 1, -(-levels // 10) or 1)):
        shade = f"{1 - (1 - opacity) ** seen_by:.3f}"
        _add(svg, "rect", x=56 + 42 * place_, y=height + 17, width=14, height=14, fill=COLOURS[0], fill_opacity=shade)
        _label(svg, str(seen_by), 74 + 42 * place_, height + 28, "start")
    metres = _round_step(60 / scale)
    _add(svg, "line", x1=_WIDTH - metres * scale, x2=_WIDTH, y1=height + 24, y2=height + 24, stroke=_INK)
    axes = "x down, y right" if turned else "x right, y up"
    _label(svg, f"{axes}; {metres:g} m", _WIDTH - metres * scale - 8, height + 28, "end")
    return tostring(svg, "unicode").encode()


def charts_of(statistics: Statistics, splits: Sequence[str]) -> dict[str, bytes]:
    """By file name. A sequence's are numbered from 1."""
    charts = {"track-lengths.svg": _bars(statistics.track_lengths, "People", "Frames that a person is in", ranges=True)}
    for number, sequence in enumerate(statistics.sequences, start=1):
        charts[f"people-per-frame-{number}.svg"] = _bars(sequence.people_per_frame, "People", "Frame", splits)
        charts[f"fields-of-view-{number}.svg"] = _map(sequence.coverage)
    return charts
