"""Reads the sections of a PPTX file, as PowerPoint shows them beside the slides."""

from collections.abc import Iterator

from pptx.presentation import Presentation

from lector.adapters.documents.normalize import clean
from lector.adapters.documents.powerpoint.text import find_all
from lector.scoring.slides import Section

_EXTENSION = "{http://schemas.microsoft.com/office/powerpoint/2010/main}"


def listed_sections(presentation: Presentation) -> Iterator[Section]:
    """Yield the sections that hold a slide."""
    slides = find_all(presentation.element, "p:sldIdLst/p:sldId")
    page_of = {slide.get("id"): page for page, slide in enumerate(slides, 1)}
    for section in presentation.element.iter(f"{_EXTENSION}section"):
        pages = [page_of.get(slide.get("id")) for slide in section.iter(f"{_EXTENSION}sldId")]
        if first := min(filter(None, pages), default=None):
            yield Section(first, clean(section.get("name", "")))
