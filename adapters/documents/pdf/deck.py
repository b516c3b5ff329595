"""Parses a PDF's pages into slides."""

from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium

from lector.adapters.documents.layout.boxes import Box, PageBoxes
from lector.adapters.documents.layout.slides import slides_of
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.pdf.glyphs import Frame, glyphs
from lector.adapters.documents.pdf.lines import lines
from lector.adapters.documents.pdf.outlined_text import outlined_heading, spelled_out
from lector.adapters.documents.pdf.paragraphs import paragraphs
from lector.adapters.documents.pdf.pdfium import open_pdf
from lector.adapters.documents.pdf.tags import tags
from lector.scoring.slides import Slide

_FEWEST_HEADINGS = 4


def read_slides(path: Path, limits: DeckLimits) -> list[Slide]:
    with open_pdf(path) as document:
        limits.check_pages(len(document))
        read = [_read(page) for page in document]
    # A logo is outlined too, but has one width on every page.
    widths = [round(heading.right - heading.left, 2) for _, heading in read if heading]
    titles_are_lost = len(widths) > len(read) / 2 and len(set(widths)) >= _FEWEST_HEADINGS
    return slides_of([[heading, *page] if heading and titles_are_lost else page for page, heading in read])


def _read(page: pdfium.PdfPage) -> tuple[PageBoxes, Box | None]:
    """Return the page's text, and an outlined heading that no text stands for."""
    with closing(page):
        tagged = tags(page)
        typeset = list(glyphs(page, tagged))
        boxes = spelled_out(page, tagged, {glyph.font.tag for glyph in typeset})
        boxes += paragraphs(lines(typeset), Frame(page).aspect)
        heading = outlined_heading(page)
    covered = heading and any(box.letters > 1 and box.top < heading.bottom for box in boxes)
    return boxes, None if covered else heading
