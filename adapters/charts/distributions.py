"""Draws two grade groups' reading as SVG: total time beside a topic's share, with a dot for each learner."""

from collections.abc import Iterator, Sequence

import numpy as np

from lector.adapters.charts.svg import INK, document, text
from lector.scoring.arrays import Floats
from lector.scoring.preferences.comparison import TOTAL, Difference

_PLOT, _LABELS, _PANEL, _ROW, _LANE, _MARGIN = 320, 96, 450, 200, 48, 16
_COLOURS = ("#b45309", "#17527d")
_PLACES = {True: ", in class", False: ", out of class", None: ""}
_LEGEND = "A dot is a learner, and the bar a group's median. Only those who read that week have a share."


def draw_distributions(
    drawn: Sequence[Difference], everything: Sequence[Difference], topics: Sequence[str]
) -> str:
    """Draw a row for each of `drawn`. Its total time is looked up in `everything`."""
    parts, described = [_label(_MARGIN, 26, _LEGEND)], []
    for row, one in enumerate(drawn):
        top = 62 + row * _ROW
        heading = (
            f"Week {one.period.week}{_PLACES[one.period.in_class]}: {' against '.join(one.contrast.names)}"
        )
        parts.append(_label(_MARGIN, top, heading, 'font-weight="bold" font-size="15"'))
        same = (d for d in everything if d.period is one.period and d.contrast is one.contrast)
        pair = {d.column: d for d in same if d.column in (TOTAL, one.column)}
        for place, shown in enumerate(pair.values()):
            name = "Total time" if shown.column == TOTAL else f"Share of “{topics[shown.column][:24]}”"
            figures = f"Fisher's ratio {shown.fdr:.2f}, corrected p {shown.p_adjusted:.2g}"
            described.append(f"{heading}. {name}: {figures}.")
            inner = [_label(0, 0, name, 'font-weight="bold"'), _label(0, 16, figures), *_plot(shown)]
            parts.append(
                f'<g transform="translate({_MARGIN + place * _PANEL} {top + 22})">{"".join(inner)}</g>'
            )
    size = (2 * _PANEL + _MARGIN, 44 + len(drawn) * _ROW)
    return document(*size, "Reading by grade group", " ".join(described), parts)


def _plot(one: Difference) -> Iterator[str]:
    values, present = one.period.values(one.column)
    values, unit = (values / 60, " min") if one.column == TOTAL else (100 * values, "%")
    groups = [values[present & members] for members in (one.contrast.first, one.contrast.second)]
    step = _step(max(float(group.max()) for group in groups))
    floor = 26 + 2 * _LANE
    for tick in range(5):
        x = _LABELS + tick * _PLOT // 4
        yield f'<path d="M{x} 26V{floor}" stroke="#dbe2e9"/>'
        yield _label(x, floor + 15, f"{tick * step:g}{unit}", 'text-anchor="middle" font-size="11"')
    for lane, (name, group) in enumerate(zip(one.contrast.names, groups, strict=True)):
        middle = 26 + _LANE // 2 + lane * _LANE
        yield _label(0, middle + 4, f"{name[:10]} ({len(group)})")
        yield from _dots(_LABELS + group * _PLOT / (4 * step), middle, _COLOURS[lane])


def _dots(places: Floats, middle: int, colour: str) -> Iterator[str]:
    for rank, x in enumerate(np.sort(places)):
        y = middle + 32 * (rank * 0.618 % 1 - 0.5)
        yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}" fill-opacity="0.6"/>'
    yield f'<path d="M{np.median(places):.1f} {middle - 20}v40" stroke="{INK}" stroke-width="2"/>'


def _step(highest: float) -> float:
    """Return a round step between ticks, four of which cover `highest`."""
    power = 10 ** np.floor(np.log10(highest / 4))
    return float(next(n * power for n in (1, 1.5, 2, 2.5, 3, 4, 5, 7.5, 10, 15) if 4 * n * power >= highest))


def _label(x: int, y: int, content: str, more: str = "") -> str:
    return f'<text x="{x}" y="{y}" {more}>{text(content)}</text>'
