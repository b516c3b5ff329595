"""A PDF's pages as slides."""

from pathlib import Path

from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.pdf.engine import open_pdf
from lector.adapters.documents.text import make_slide
from lector.scoring.slides import Slide


def read_slides(path: Path, limits: DeckLimits) -> list[Slide]:
    with open_pdf(path) as document:
        limits.check_pages(len(document))
        pages = [page.get_textpage().get_text_range().splitlines() for page in document]
    pages = [[line for line in lines if not line.strip().isdigit()] for lines in pages]
    return [make_slide("".join(lines[:1]), lines[1:]) for lines in pages]
