"""Parses a PDF's pages into slides, with the words that PowerPoint exports as outlines or pictures."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pypdfium2 as pdfium
from PIL.Image import Image
from pypdfium2 import raw

from lector.adapters.documents.layout.boxes import HEAD, Box, PageBoxes
from lector.adapters.documents.layout.scans import PICTURED, with_scans_read
from lector.adapters.documents.layout.sections import sections_of
from lector.adapters.documents.layout.slides import slides_of
from lector.adapters.documents.limits import DeckLimits, damaged_pages
from lector.adapters.documents.normalize import CID, clean
from lector.adapters.documents.pdf.glyphs import Frame, glyphs
from lector.adapters.documents.pdf.ligatures import with_ligatures
from lector.adapters.documents.pdf.lines import Line, lines
from lector.adapters.documents.pdf.navigation import bookmarks
from lector.adapters.documents.pdf.paragraphs import paragraphs
from lector.adapters.documents.pdf.pdfium import open_pdf
from lector.adapters.documents.pdf.pictures import draw
from lector.adapters.documents.pdf.tags import ParagraphTag, tags
from lector.adapters.documents.pdf.unmapped import without_unmapped
from lector.adapters.documents.pdf.vertical import with_columns_turned
from lector.adapters.documents.tesseract import SIDE_PX, Tesseract
from lector.scoring.slides import Section, Slide

_FEWEST_HEADINGS = 4
_FEWEST_SEGMENTS = 60  # Two or three letters; a rounded rectangle has about 20.
_PAGE_OF_SEGMENTS = 600
_FEWEST_CIDS = 3
_Rectangle = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class _Page:
    """`spelled_out` is the text that only tags give, and `heading` an outlined one whose wording is lost."""

    lines: list[Line] = field(default_factory=list)
    spelled_out: PageBoxes = field(default_factory=list)
    heading: Box | None = None
    aspect: float = 1
    pictured: bool = False
    garbled: bool = False
    damaged: bool = False


def read_slides(
    path: Path, limits: DeckLimits, warn: Callable[[str], object]
) -> tuple[list[Slide], list[Section]]:
    tesseract = Tesseract(limits)
    with open_pdf(path) as document:
        limits.check_pages(len(document))
        read = [_read(document, index) for index in range(len(document))]
        if damaged := [number for number, page in enumerate(read, 1) if page.damaged]:
            warn(damaged_pages(damaged))
        pictured = {number for number, page in enumerate(read, 1) if page.pictured}
        garbled = {number for number, page in enumerate(read, 1) if page.garbled}
        pages = with_scans_read(_boxes(read), pictured, garbled, partial(_picture, document), tesseract, warn)
        listed = [Section(mark.page, clean(mark.title), mark.level - 1) for mark in bookmarks(document)]
    return slides_of(pages), [*listed, *sections_of(pages)]


def _read(document: pdfium.PdfDocument, index: int) -> _Page:
    try:
        with closing(document[index]) as page:
            tagged, aspect = tags(page), Frame(page).aspect
            typeset, unmapped = without_unmapped(list(glyphs(page, tagged)))
            spelled_out = _spelled_out(page, tagged, {glyph.font.tag for glyph in typeset})
            found = lines(with_columns_turned(typeset, aspect))
            garbled = unmapped or sum(len(CID.findall(line.text)) for line in found) >= _FEWEST_CIDS
            pictured = _is_pictured(page) or (not found and not spelled_out and _is_outlined(page))
            return _Page(found, spelled_out, _outlined_heading(page), aspect, pictured, garbled)
    except pdfium.PdfiumError:
        return _Page(damaged=True)


def _boxes(read: list[_Page]) -> list[PageBoxes]:
    """Return each page's text, and an empty title where the deck's titles are outlines without wording."""
    repaired = zip(read, with_ligatures([page.lines for page in read]), strict=True)
    pages = [page.spelled_out + paragraphs(found, page.aspect) for page, found in repaired]
    lost = {
        at: heading
        for at, page in enumerate(read)
        if (heading := page.heading)
        and not any(box.letters > 1 and box.top < heading.bottom for box in pages[at])
    }
    # A logo is outlined too, but has one width on every page.
    widths = {round(heading.right - heading.left, 2) for heading in lost.values()}
    if len(lost) > len(read) / 2 and len(widths) >= _FEWEST_HEADINGS:
        return [[lost[at], *page] if at in lost else page for at, page in enumerate(pages)]
    return pages


def _is_pictured(page: pdfium.PdfPage) -> bool:
    area = 0.0
    for drawn in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM], max_depth=1):
        inside = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], form=drawn, level=1)
        if drawn.type == raw.FPDF_PAGEOBJ_IMAGE or any(inside):
            left, bottom, right, top = drawn.get_bounds()
            area += (right - left) * (top - bottom)
    return bool(area >= PICTURED * page.get_width() * page.get_height())


def _is_outlined(page: pdfium.PdfPage) -> bool:
    """Say whether the page is drawn in as much detail as some lines of outlined letters are."""
    paths = page.get_objects([raw.FPDF_PAGEOBJ_PATH])
    return bool(sum(map(raw.FPDFPath_CountSegments, paths)) >= _PAGE_OF_SEGMENTS)


def _picture(document: pdfium.PdfDocument, number: int) -> Image:
    with closing(document[number - 1]) as page:
        return draw(page, max(1, round(SIDE_PX * min(1, Frame(page).aspect))))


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
