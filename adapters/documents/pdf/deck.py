"""Parses a PDF's pages into slides, with the words that PowerPoint exports as outlines or pictures."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium
from pypdfium2 import raw

from lector.adapters.documents.layout.boxes import HEAD, Box, PageBoxes
from lector.adapters.documents.layout.sections import sections_of
from lector.adapters.documents.layout.slides import slides_of
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.normalize import clean
from lector.adapters.documents.pdf.glyphs import Frame, glyphs
from lector.adapters.documents.pdf.lines import lines
from lector.adapters.documents.pdf.navigation import bookmarks
from lector.adapters.documents.pdf.paragraphs import paragraphs
from lector.adapters.documents.pdf.pdfium import open_pdf
from lector.adapters.documents.pdf.tags import ParagraphTag, tags
from lector.scoring.slides import Section, Slide

_FEWEST_HEADINGS = 4
_FEWEST_SEGMENTS = 60  # Two or three letters; a rounded rectangle has about 20.
_Rectangle = tuple[float, float, float, float]


def read_slides(path: Path, limits: DeckLimits) -> tuple[list[Slide], list[Section]]:
    with open_pdf(path) as document:
        limits.check_pages(len(document))
        read = [_read(page) for page in document]
        listed = [Section(mark.page, clean(mark.title), mark.level - 1) for mark in bookmarks(document)]
    # A logo is outlined too, but has one width on every page.
    widths = [round(heading.right - heading.left, 2) for _, heading in read if heading]
    titles_are_lost = len(widths) > len(read) / 2 and len(set(widths)) >= _FEWEST_HEADINGS
    pages = [[heading, *page] if heading and titles_are_lost else page for page, heading in read]
    return slides_of(pages), [*listed, *sections_of(pages)]


def _read(page: pdfium.PdfPage) -> tuple[PageBoxes, Box | None]:
    """Return the page's text, and an outlined heading that no text stands for."""
    with closing(page):
        tagged = tags(page)
        typeset = list(glyphs(page, tagged))
        boxes = _spelled_out(page, tagged, {glyph.font.tag for glyph in typeset})
        boxes += paragraphs(lines(typeset), Frame(page).aspect)
        heading = _outlined_heading(page)
    covered = heading and any(box.letters > 1 and box.top < heading.bottom for box in boxes)
    return boxes, None if covered else heading


def _spelled_out(
    page: pdfium.PdfPage, tags: dict[int, ParagraphTag], typeset: Collection[ParagraphTag | None]
) -> PageBoxes:
    """Return the paragraphs whose tags give their wording although none of it is `typeset`."""
    missing = {mark: tag for mark, tag in tags.items() if tag not in typeset and clean(tag.text)}
    pieces: defaultdict[ParagraphTag, list[_Rectangle]] = defaultdict(list)
    frame = Frame(page)
    for drawn in page.get_objects(max_depth=1) if missing else ():
        if tag := missing.get(raw.FPDFPageObj_GetMarkedContentID(drawn)):
            pieces[tag].append(drawn.get_bounds())
    return [_outlined_box(tag, rectangles, frame) for tag, rectangles in pieces.items()]


def _outlined_heading(page: pdfium.PdfPage) -> Box | None:
    """Find what looks like a line of outlined letters at the page's head. Its wording is lost."""
    frame = Frame(page)
    for drawn in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1):
        if raw.FPDFPath_CountSegments(drawn) >= _FEWEST_SEGMENTS:
            box = _outlined_box(ParagraphTag(0, True, ""), [drawn.get_bounds()], frame)
            height, width = box.bottom - box.top, (box.right - box.left) * frame.aspect
            if box.bottom < HEAD and 0.03 < height < width / 1.5:
                return box
    return None


def _outlined_box(tag: ParagraphTag, rectangles: list[_Rectangle], frame: Frame) -> Box:
    """Make the box around the rectangles, with the font size at which the wording would fill it."""
    corners = [frame.place(*corner) for bounds in rectangles for corner in (bounds[:2], bounds[2:])]
    (left, *_, right), (top, *_, bottom) = map(sorted, zip(*corners, strict=True))
    ems = sum(1 if unicodedata.east_asian_width(letter) in "WF" else 0.5 for letter in tag.text) or 1
    size = math.sqrt((right - left) * (bottom - top) / ems)
    across = (left / frame.aspect, right / frame.aspect)
    return Box(clean(tag.text), *across, top, bottom, size, declared_title=tag.heading)
