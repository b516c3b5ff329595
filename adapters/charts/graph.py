"""Draws a prerequisite graph as SVG, to be read from left to right."""

import unicodedata
from collections.abc import Mapping, Sequence
from itertools import pairwise

from lector.adapters.charts import svg
from lector.adapters.charts.sugiyama import Layout, Node, lay_out
from lector.scoring.prerequisites.graph import Prerequisite

_BOX, _GAP, _MARGIN, _LINE, _LANE, _CAPTION = 144, 52, 16, 16, 12, 30
_TEXT_EMS, _MOST_LINES = 10.2, 4
_LEGEND = "An arrow leads to a topic that builds on it."


def draw_graph(edges: Sequence[Prerequisite], title: str = "Prerequisites", legend: str = _LEGEND) -> str:
    """Draw the graph as one `<svg>` element, fit for a file or a page.

    Its description lists every edge in words. Raises ValueError if the edges have a cycle.
    """
    pairs = [(edge.prerequisite, edge.topic) for edge in edges]
    lines = {name: _wrap(name) for pair in pairs for name in pair}
    layout = lay_out(pairs, {name: _height(text) + 14 for name, text in lines.items()}, _LANE)
    width = max(_left(max(layout.layer.values(), default=0)) + _BOX + _MARGIN, 420)
    lowest = max((y + _height(lines.get(str(node), ())) / 2 for node, y in layout.middle.items()), default=0)
    height = round(_CAPTION + lowest + 2 * _MARGIN)
    caption = legend if edges else "No prerequisites were found."
    described = " ".join(f"{second} builds on {first}." for first, second in pairs) or caption
    parts = [
        f'<text x="{_MARGIN}" y="{_MARGIN + 10}">{svg.text(caption)}</text>',
        f'<g transform="translate(0 {_MARGIN + _CAPTION})">',
        *(_arrow(route, layout) for route in layout.routes),
        *(_box(name, lines, layout) for name in lines),
        "</g>",
    ]
    return svg.document(width, height, title, described, parts)


def _arrow(route: Sequence[Node], layout: Layout) -> str:
    path = [f"M{_left(layout.layer[route[0]]) + _BOX} {layout.middle[route[0]]:.1f}"]
    for start, end in pairwise(route):
        x, y, before = _left(layout.layer[end]), round(layout.middle[end], 1), round(layout.middle[start], 1)
        bend = x - _GAP // 2 - 4
        path.append(f"C{bend} {before} {bend} {y} {x - 8} {y}")
        if end != route[-1]:
            path.append(f"H{x + _BOX}")
    return (
        f"<g><title>{svg.text(f'{route[0]} → {route[-1]}')}</title>"
        f'<path d="{" ".join(path)}" fill="none" stroke="{svg.INK}" stroke-width="1.2"/>'
        f'<path d="M{x} {y}l-9 -4v8z"/></g>'
    )


def _box(name: str, lines: Mapping[str, Sequence[str]], layout: Layout) -> str:
    x, height = _left(layout.layer[name]), _height(lines[name])
    top = layout.middle[name] - height / 2
    label = "".join(
        f'<text x="{x + _BOX // 2}" y="{top + 2 + _LINE * n:.1f}" text-anchor="middle">'
        f"{svg.text(line)}</text>"
        for n, line in enumerate(lines[name], 1)
    )
    return (
        f'<g><title>{svg.text(name)}</title><rect x="{x}" y="{top:.1f}" width="{_BOX}" height="{height}" '
        f'rx="6" fill="#eef3f8" stroke="{svg.INK}"/>{label}</g>'
    )


def _wrap(name: str) -> list[str]:
    """Break a name into lines that fit a box, at spaces if it has any. The box's title has the whole name."""
    lines = [""]
    for word in svg.NOT_XML.sub(" ", name[:200]).split():
        if lines[-1] and _ems(f"{lines[-1]} {word}") > _TEXT_EMS:
            lines.append("")
        for letter in f" {word}" if lines[-1] else word:
            if _ems(lines[-1] + letter) > _TEXT_EMS:
                lines.append("")
            lines[-1] += letter
    return (
        lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 1], lines[_MOST_LINES - 1][:-1] + "…"]
    )


def _ems(text: str) -> float:
    """Estimate the text's width, since the browser's font is unknown."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" or letter in "MWmw@" for letter in text)
    capitals = sum(letter.isupper() for letter in text)
    return wide + 0.56 * (len(text) - wide) + 0.14 * capitals


def _left(layer: int) -> int:
    return _MARGIN + layer * (_BOX + _GAP)


def _height(lines: Sequence[str]) -> int:
    return _LINE * len(lines) + 12
