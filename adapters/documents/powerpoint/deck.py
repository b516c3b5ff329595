"""A PPTX file's slides."""

from pathlib import Path

from pptx import Presentation

from lector.adapters.documents.archive import check_archive
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.text import make_slide
from lector.scoring.slides import Slide


def read_slides(path: Path, limits: DeckLimits) -> list[Slide]:
    check_archive(path, limits)
    slides = Presentation(str(path)).slides
    limits.check_pages(len(slides))
    pages = [["".join(p.xpath(".//a:t/text()")) for p in s.element.xpath(".//a:p")] for s in slides]
    return [make_slide("".join(lines[:1]), lines[1:]) for lines in pages]
