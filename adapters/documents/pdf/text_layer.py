"""Extracts a page's words and links with their places, for selecting and highlighting over its picture."""

import math
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import msgspec
import pypdfium2 as pdfium
from pypdfium2 import raw

from lector.adapters.documents.normalize import plain_letters
from lector.adapters.documents.pages.records import Link, Rectangle, TextLayer, TextLine, Word
from lector.adapters.documents.pdf.glyphs import Frame
from lector.adapters.documents.pdf.navigation import links
from lector.adapters.documents.pdf.pdfium import open_page

_COLUMN_GAP = 1.5  # In line heights.


class _Character(NamedTuple):
    """`levelled` is its box in page heights, with the page turned so that it runs to the right."""

    text: str
    after_space: bool
    box: Rectangle
    levelled: Rectangle
    angle: int


def write_text_layer(path: Path, target: Path, page: int) -> None:
    with open_page(path, page) as opened:
        frame = Frame(opened)
        lines = tuple(map(_line, _runs(_characters(opened, frame))))
        found = tuple(
            Link(box, url=to) if isinstance(to, str) else Link(box, page=to)
            for area, to in links(opened)
            if (box := _displayed(area, frame))
        )
        width, height = opened.get_size()
        target.write_bytes(msgspec.json.encode(TextLayer(width, height, lines, found)))


def _characters(page: pdfium.PdfPage, frame: Frame) -> Iterator[_Character]:
    area, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    after_space = False
    with closing(page.get_textpage()) as text_page:
        for index in range(text_page.count_chars()):
            text = _text(text_page, index)
            if text.isspace():
                after_space = True
            elif text and raw.FPDFText_GetLooseCharBox(text_page, index, area):
                raw.FPDFText_GetMatrix(text_page, index, matrix)
                angle = round(math.degrees(math.atan2(matrix.b, matrix.a)) - frame.rotation) % 360
                if box := _displayed(area, frame):
                    yield _Character(text, after_space, box, _placed(area, frame, angle), angle)
                    after_space = False


def _text(text_page: pdfium.PdfTextPage, index: int) -> str:
    """Return a character. One that pdfium gives in two halves is returned for the first of them."""
    code = min(raw.FPDFText_GetUnicode(text_page, index), 0x10FFFF)
    if 0xD800 <= code <= 0xDFFF:
        halves = chr(code) + chr(raw.FPDFText_GetUnicode(text_page, index + 1) & 0xFFFF)
        return halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")[:1] * (code < 0xDC00)
    if raw.FPDFText_IsHyphen(text_page, index) == 1:
        return "-"
    character = chr(code)
    return plain_letters(character) if character.isprintable() or character.isspace() else ""


def _placed(area: raw.FS_RECTF, frame: Frame, angle: int = 0) -> Rectangle:
    corners = [frame.place(x, y, angle) for x in (area.left, area.right) for y in (area.top, area.bottom)]
    return _around((x, y, x, y) for x, y in corners)


def _displayed(area: raw.FS_RECTF, frame: Frame) -> Rectangle | None:
    """Return the part of an area that lies on the displayed page, if any does."""
    left, top, right, bottom = _placed(area, frame)
    left, right = max(left / frame.aspect, 0), min(right / frame.aspect, 1)
    top, bottom = max(top, 0), min(bottom, 1)
    on_page = left <= right and top <= bottom
    return (round(left, 4), round(top, 4), round(right, 4), round(bottom, 4)) if on_page else None


def _around(boxes: Iterable[Rectangle]) -> Rectangle:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _runs(characters: Iterable[_Character]) -> list[list[_Character]]:
    runs: list[list[_Character]] = []
    for character in characters:
        if not runs or not _continues(runs[-1][-1], character):
            runs.append([])
        runs[-1].append(character)
    return runs


def _continues(last: _Character, character: _Character) -> bool:
    last_left, last_top, last_right, last_bottom = last.levelled
    left, top, _, bottom = character.levelled
    lower, higher = sorted((bottom - top, last_bottom - last_top))
    return (
        character.angle == last.angle
        and min(bottom, last_bottom) - max(top, last_top) >= lower / 2
        and last_left - higher / 2 <= left <= last_right + _COLUMN_GAP * higher
    )


def _line(run: list[_Character]) -> TextLine:
    words = [Word(run[0].text, run[0].box)]
    for character in run[1:]:
        word = words.pop()
        if character.after_space or _is_wide(character.text[0]) or _is_wide(word.text[-1]):
            words += [
                Word(word.text + " " * character.after_space, word.box),
                Word(character.text, character.box),
            ]
        else:
            words.append(Word(word.text + character.text, _around((word.box, character.box))))
    return TextLine(tuple(words), _around(word.box for word in words), run[0].angle)


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in ("W", "F")
