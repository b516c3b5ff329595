"""Finds words drawn as outlines or as a picture, as PowerPoint exports any text that has an effect."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Collection

import pypdfium2 as pdfium
from pypdfium2 import raw

from lector.adapters.documents.layout.boxes import Box, PageBoxes
from lector.adapters.documents.layout.titles import HEAD
from lector.adapters.documents.normalize import clean
from lector.adapters.documents.pdf.glyphs import Frame
from lector.adapters.documents.pdf.tags import ParagraphTag

_FEWEST_SEGMENTS = 60  # Two or three letters; a rounded rectangle has about 20.
_Rectangle = tuple[float, float, float, float]


def spelled_out(
    page: pdfium.PdfPage, tags: dict[int, ParagraphTag], typeset: Collection[ParagraphTag | None]
) -> PageBoxes:
    """Return the paragraphs whose tags give their wording although none of it is `typeset`."""
    missing = {mark: tag for mark, tag in tags.items() if tag not in typeset and clean(tag.text)}
    pieces: defaultdict[ParagraphTag, list[_Rectangle]] = defaultdict(list)
    frame = Frame(page)
    for drawn in page.get_objects(max_depth=1) if missing else ():
        if tag := missing.get(raw.FPDFPageObj_GetMarkedContentID(drawn)):
            pieces[tag].append(drawn.get_bounds())
    return [_box(tag, rectangles, frame) for tag, rectangles in pieces.items()]


def outlined_heading(page: pdfium.PdfPage) -> Box | None:
    """Find what looks like a line of outlined letters at the page's head. Its wording is lost."""
    frame = Frame(page)
    for drawn in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1):
        if raw.FPDFPath_CountSegments(drawn) >= _FEWEST_SEGMENTS:
            box = _box(ParagraphTag(0, True, ""), [drawn.get_bounds()], frame)
            height, width = box.bottom - box.top, (box.right - box.left) * frame.aspect
            if box.bottom < HEAD and 0.03 < height < width / 1.5:
                return box
    return None


def _box(tag: ParagraphTag, rectangles: list[_Rectangle], frame: Frame) -> Box:
    """Make the box around the rectangles, with the font size at which the wording would fill it."""
    corners = [frame.place(*corner) for bounds in rectangles for corner in (bounds[:2], bounds[2:])]
    (left, *_, right), (top, *_, bottom) = map(sorted, zip(*corners, strict=True))
    ems = sum(1 if unicodedata.east_asian_width(letter) in "WF" else 0.5 for letter in tag.text) or 1
    size = math.sqrt((right - left) * (bottom - top) / ems)
    across = (left / frame.aspect, right / frame.aspect)
    return Box(clean(tag.text), *across, top, bottom, size, declared_title=tag.heading)
