"""Groups glyphs into lines."""

import re
import statistics
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from lector.adapters.documents.normalize import JAPANESE, has_bullet
from lector.adapters.documents.pdf.glyphs import Glyph
from lector.adapters.documents.pdf.tags import ParagraphTag

_COLUMN_GAP = 1.3  # In ems, as are all distances here.
_BULLET_GAP = 4
_MARKER = re.compile(r"\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)](?:\s|$)|[①-⑳※→⇒]|[\ufffdo]\s*$")
_SPACED_OUT = re.compile(rf"(?<=[{JAPANESE}\u2e80-\u2fdf])\t(?=[{JAPANESE}\u2e80-\u2fdf])")
_READING = re.compile(r"[ぁ-ゖァ-ー\s]+")
_KANJI = re.compile("[々㐀-鿿\u2e80-\u2fdf]")
_SPREAD = re.compile(rf"(?<=[{JAPANESE}\u2e80-\u2fdf])\s+(?=[{JAPANESE}\u2e80-\u2fdf、。])")
# TeX sets an accent as a character of its own, before the letter.
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c", "˝": "\u030b"}
_ACCENTED = re.compile(rf"\t?([{''.join(_ACCENTS)}])\t?([A-Za-zı])")


@dataclass(frozen=True, slots=True)
class Line:
    """Raw text on one baseline, in page heights. `indent` is where it starts after any bullet or number."""

    text: str
    left: float
    indent: float
    right: float
    baseline: float
    size: float
    angle: int
    code: bool
    tag: ParagraphTag | None
    vertical: bool
    colour: tuple[int, ...]

    @property
    def is_item(self) -> bool:
        return has_bullet(self.text) or bool(_MARKER.match(self.text))


def lines(glyphs: Iterable[Glyph]) -> list[Line]:
    """Cut glyphs into lines at jumps to another baseline, cell or column. Text drawn twice counts once."""
    found: dict[tuple[str, int, int], Line] = {}
    for line in _without_ruby(list(_runs(glyphs))):
        if line.size > 0:
            found.setdefault((line.text, round(line.left * 100), round(line.baseline * 100)), line)
    return list(found.values())


def _without_ruby(runs: list[list[Glyph]]) -> Iterator[Line]:
    """Make the lines without the readings over kanji, which interrupt a line and spread its characters."""
    kana = {at for at, run in enumerate(runs) if _READING.fullmatch("".join(glyph.text for glyph in run))}
    kanji = [glyph for run in runs for glyph in run if _KANJI.match(glyph.text)] if kana else []
    bases = {at: under for at in kana if (under := _bases(runs[at], kanji))}
    if not bases:
        yield from map(_line, runs)
        return
    glossed = {id(glyph) for under in bases.values() for glyph in under}
    for rest in _runs(glyph for at, run in enumerate(runs) if at not in bases for glyph in run):
        line = _line(rest)
        yield line if glossed.isdisjoint(map(id, rest)) else replace(line, text=_SPREAD.sub("", line.text))


def _bases(reading: list[Glyph], kanji: list[Glyph]) -> list[Glyph]:
    """Return the kanji that stand directly under a run of much smaller kana."""
    first, last = reading[0], reading[-1]
    return [
        base
        for base in kanji
        if first.font.size < 0.65 * base.font.size
        and base.font.angle == first.font.angle
        and 0.7 < (base.baseline - first.baseline) / base.font.size < 1.35
        and base.left < last.right
        and first.left < base.right
    ]


def _runs(glyphs: Iterable[Glyph]) -> Iterator[list[Glyph]]:
    run: list[Glyph] = []
    for glyph in glyphs:
        if glyph.text.isspace():
            run += [glyph] if run else []
        elif not run or _continues(run, glyph):
            run += _separator(run[-1], glyph) if run else []
            run.append(glyph)
        else:
            yield run
            run = [glyph]
    if run:
        yield run


def _continues(run: list[Glyph], glyph: Glyph) -> bool:
    last = run[-1]
    em = max(last.font.size, glyph.font.size)
    after_marker = len(run) <= 4 and not any(map(str.isalpha, "".join(part.text for part in run[1:])))
    after_marker = after_marker and _is_marker("".join(part.text for part in run))
    return (
        glyph.font.angle == last.font.angle
        and abs(glyph.baseline - last.baseline) < 0.75 * em
        and glyph.left > last.left - em
        and glyph.left - last.right < em * (_BULLET_GAP if after_marker else _COLUMN_GAP)
    )


def _is_marker(text: str) -> bool:
    return has_bullet(f"{text} ") or bool(_MARKER.match(text))


def _separator(last: Glyph, glyph: Glyph) -> list[Glyph]:
    """Return a space at a wide gap, and around an index or a footnote mark, which is no part of the word."""
    em = max(last.font.size, glyph.font.size)
    shifted = abs(glyph.baseline - last.baseline) > 0.12 * em
    resized = min(last.font.size, glyph.font.size) < 0.85 * em
    # Where one run of text ends and the next begins, pdfium may miss a narrow space.
    pair = last.text + glyph.text
    narrowest = 0.16 if last.font is not glyph.font and pair.isascii() and pair.isalpha() else 0.45
    apart = (shifted and resized) or glyph.left - last.right > narrowest * em
    return [last._replace(text=" ")] if apart and last.text != " " else []


def _line(run: list[Glyph]) -> Line:
    inked = [glyph for glyph in run if not glyph.text.isspace()]
    worded = [glyph for glyph in inked if glyph.text.isalpha()] or inked
    text = _SPACED_OUT.sub("", "".join(glyph.text for glyph in run))
    marker = _MARKER.match(text)
    start = len(marker[0].strip()) if marker else int(has_bullet(text))
    return Line(
        text=_ACCENTED.sub(_accented, text),
        left=inked[0].left,
        indent=inked[min(start, len(inked) - 1)].left,
        right=max(glyph.right for glyph in inked),
        baseline=statistics.median_low(glyph.baseline for glyph in worded),
        size=statistics.median_high(glyph.font.size for glyph in worded),
        angle=inked[0].font.angle,
        code=all(glyph.font.code for glyph in worded),
        tag=worded[0].font.tag,
        vertical=any(glyph.font.vertical for glyph in inked),
        colour=worded[0].font.colour,
    )


def _accented(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", found[2].replace("ı", "i") + _ACCENTS[found[1]])
