"""Finds Japanese that is written in columns, and turns it so that it can be read as lines."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from lector.adapters.documents.normalize import JAPANESE
from lector.adapters.documents.pdf.glyphs import Glyph

_DOWNWARDS = 270
_ASCENT = 0.88  # In ems.
_JAPANESE = re.compile(f"[{JAPANESE}\u2e80-\u2fdf]")


def with_columns_turned(glyphs: list[Glyph], page_width: float) -> list[Glyph]:
    """Give the upright characters of each column the direction that its Latin words already have."""
    inked = [(at, glyph) for at, glyph in enumerate(glyphs) if not glyph.text.isspace()]
    if not any(_is_stacked(above, glyph) for (_, above), (_, glyph) in pairwise(inked)):
        return glyphs
    in_rows = _in_rows(inked)
    turned = list(glyphs)
    for is_row, group in groupby(inked, lambda entry: entry[0] in in_rows):
        run = list(group)
        if not is_row and any(_is_stacked(above, glyph) for (_, above), (_, glyph) in pairwise(run)):
            for at in range(run[0][0], run[-1][0] + 1):
                turned[at] = _turned(glyphs[at], page_width)
    return turned


def _is_stacked(above: Glyph, glyph: Glyph) -> bool:
    em = above.font.size
    return (
        0.8 * em < glyph.baseline - above.baseline < 1.18 * em
        and abs(glyph.left - above.left) < 0.2 * em
        and above.font.angle == glyph.font.angle == 0
        and bool(_JAPANESE.match(above.text) and _JAPANESE.match(glyph.text))
    )


def _in_rows(inked: Sequence[tuple[int, Glyph]]) -> set[int]:
    """Return the places of the glyphs that stand side by side. A short number does so in a column too."""
    rows: list[list[tuple[int, Glyph]]] = []
    for at, glyph in inked:
        if not rows or not _is_beside(rows[-1][-1][1], glyph):
            rows.append([])
        rows[-1].append((at, glyph))
    long = (row for row in rows if len(row) > (3 if all(glyph.text.isascii() for _, glyph in row) else 1))
    return {at for row in long for at, _ in row}


def _is_beside(last: Glyph, glyph: Glyph) -> bool:
    em = min(last.font.size, glyph.font.size)
    return (
        last.font.angle == glyph.font.angle == 0
        and abs(glyph.baseline - last.baseline) < 0.2 * em
        and last.left <= glyph.left < last.right + em
        and last.font.size < 1.5 * glyph.font.size  # A reading stands beside its word.
    )


def _turned(glyph: Glyph, page_width: float) -> Glyph:
    if glyph.font.angle:
        return glyph
    em = glyph.font.size
    top = page_width / 2 + glyph.baseline - 0.5 - _ASCENT * em
    baseline = 0.5 + page_width / 2 - glyph.left - (1 - _ASCENT) * em
    return Glyph(glyph.text, top, top + em, baseline, glyph.font._replace(angle=_DOWNWARDS, vertical=True))
