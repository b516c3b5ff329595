"""Extracts a page's visible characters, with their places and fonts."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from lector.adapters.documents.normalize import is_variable, variable
from lector.adapters.documents.pdf.tags import ParagraphTag

UNKNOWN = "\ufffd"
_SYMBOL_FONT = re.compile(
    r"(?i)cmb?sy|cmex|ms[ab]m|eu[frs][mb]|rsfs|[tp]x(?:sy|ex)|mathext|mt-?extra|symbol|dings|dingbat"
)
_VARIABLE_FONT = re.compile(r"(?i)cmmi|[tp]xmi|math")
_CODE_FONT = re.compile(r"(?i)mono(?!type)|courier|consol|menlo|monaco|code|cmtt|sftt|typewriter")
# TeX's fonts keep their ligatures among the control characters: the OT1 encoding, then T1.
_LIGATURES = {
    **{"\x0b": "ff", "\x0c": "fi", "\x0e": "ffi", "\x0f": "ffl"},
    **{"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"},
}
_LINE_END_HYPHENS = "\x02\ufffe"


class Frame:
    """The part of a page that a viewer shows, turned as shown. `aspect` is its width in page heights."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._left, self._bottom, self._right, self._top = page.get_bbox()
        self.rotation: int = page.get_rotation()
        self.height: float = page.get_height()
        self.aspect: float = page.get_width() / self.height

    def shows(self, x: float, y: float) -> bool:
        return bool(self._left - 5 <= x <= self._right and self._bottom - 5 <= y <= self._top + 5)

    def place(self, x: float, y: float, angle: int = 0) -> tuple[float, float]:
        """Convert a point to page heights from the top left, turning the page to level text at `angle`."""
        turn = math.radians(angle + self.rotation)
        cos, sin = math.cos(turn) / self.height, math.sin(turn) / self.height
        x, y = x - (self._left + self._right) / 2, y - (self._bottom + self._top) / 2
        return self.aspect / 2 + x * cos + y * sin, 0.5 + x * sin - y * cos


class Font(NamedTuple):
    """The font of a run of text. `angle` is the direction of writing on the screen, in degrees."""

    size: float
    angle: int
    symbols: bool
    mathematics: bool
    code: bool
    tag: ParagraphTag | None
    name: str
    colour: tuple[int, ...]
    vertical: bool = False


class Glyph(NamedTuple):
    """A character, in page heights from the top left, with the page turned so that it runs to the right."""

    text: str
    left: float
    right: float
    baseline: float
    font: Font
    guessed: bool = False
    """The font does not say what it is, and `text` is only its code."""


def glyphs(page: pdfium.PdfPage, tags: dict[int, ParagraphTag]) -> Iterator[Glyph]:
    """Yield glyphs in drawing order. A space that pdfium inferred is a tab; its line ends are dropped."""
    frame = Frame(page)
    fonts: dict[bytes, Font] = {}
    box, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    last = None
    with closing(page.get_textpage()) as text_page:
        text = text_page.raw
        for index in range(text_page.count_chars()):
            character = chr(min(raw.FPDFText_GetUnicode(text, index), 0x10FFFF))
            if character in " \r\n":
                if last and character == " ":
                    yield last._replace(text="\t" if raw.FPDFText_IsGenerated(text, index) else " ")
                continue
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            # Beamer hides what an overlay has yet to show off the page.
            if not frame.shows(x.value, y.value):
                continue
            run = bytes(raw.FPDFText_GetTextObject(text, index))
            font = fonts.get(run) or fonts.setdefault(run, _font(text_page, index, frame, tags))
            raw.FPDFText_GetLooseCharBox(text, index, box)
            left, baseline = frame.place(x.value, y.value, font.angle)
            width = (
                box.top - box.bottom if (font.angle + frame.rotation) % 180 == 90 else box.right - box.left
            )
            guessed = raw.FPDFText_HasUnicodeMapError(text, index) == 1
            right = left + width / frame.height
            last = Glyph(_meaning(character, font), left, right, baseline, font, guessed)
            yield last


def _font(text_page: pdfium.PdfTextPage, index: int, frame: Frame, tags: dict[int, ParagraphTag]) -> Font:
    matrix, buffer = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
    raw.FPDFText_GetMatrix(text_page, index, matrix)
    raw.FPDFText_GetFontInfo(text_page, index, buffer, len(buffer), None)
    colour = [ctypes.c_uint() for _ in "RGBA"]
    raw.FPDFText_GetFillColor(text_page, index, *colour)
    name = buffer.value.decode("latin-1").rpartition("+")[2]
    # Dividing the area by the width leaves out the slant of imitated italics.
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    return Font(
        size=abs(raw.FPDFText_GetFontSize(text_page, index)) * scale / frame.height,
        angle=round(math.degrees(math.atan2(matrix.b, matrix.a)) - frame.rotation) % 360,
        symbols=bool(_SYMBOL_FONT.search(name)),
        mathematics=bool(_VARIABLE_FONT.search(name)),
        name=name,
        code=bool(_CODE_FONT.search(name)),
        tag=tags.get(raw.FPDFPageObj_GetMarkedContentID(raw.FPDFText_GetTextObject(text_page, index))),
        colour=tuple(part.value for part in colour),
    )


def _meaning(character: str, font: Font) -> str:
    """Return what a character stands for. Letters from a font of symbols are not really letters."""
    if character in _LINE_END_HYPHENS and not font.symbols:
        return "-"
    if font.mathematics and not font.symbols and character.isascii() and character.isalpha():
        return variable(character)
    if font.symbols or font.mathematics:
        return (
            character if unicodedata.category(character)[0] in "NPSZ" or is_variable(character) else UNKNOWN
        )
    return _LIGATURES.get(character, character)
