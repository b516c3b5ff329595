"""A PDF's pages as slides."""

from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium

from lector.adapters.documents.layout.boxes import Page
from lector.adapters.documents.layout.slides import slides_of
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.pdf.engine import open_pdf
from lector.adapters.documents.pdf.glyphs import aspect, glyphs
from lector.adapters.documents.pdf.lines import lines
from lector.adapters.documents.pdf.paragraphs import paragraphs
from lector.scoring.slides import Slide


def read_slides(path: Path, limits: DeckLimits) -> list[Slide]:
    with open_pdf(path) as document:
        limits.check_pages(len(document))
        pages = [_boxes(page) for page in document]
    return slides_of(pages)


def _boxes(page: pdfium.PdfPage) -> Page:
    with closing(page):
        return paragraphs(lines(glyphs(page)), aspect(page))
