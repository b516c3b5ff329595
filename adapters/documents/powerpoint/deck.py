"""Parses a PPTX file's slides, numbered as PowerPoint numbers them: a hidden slide keeps its page."""

from collections.abc import Iterator
from pathlib import Path

from pptx import Presentation
from pptx.oxml import parse_xml
from pptx.slide import Slide as Source

from lector.adapters.documents.layout.boxes import Box, PageBoxes
from lector.adapters.documents.layout.slides import slides_of
from lector.adapters.documents.limits import DeckLimits, check_archive
from lector.adapters.documents.normalize import clean, has_bullet
from lector.adapters.documents.powerpoint import text
from lector.adapters.documents.powerpoint.shapes import Shape, Transform, shapes
from lector.adapters.documents.powerpoint.text import NAMESPACES, Element, attribute, find, find_all
from lector.scoring.slides import Slide

_HEADERS_FOOTERS = ("sldNum", "ftr", "hdr", "dt")
_LINE_PITCH = 1.2


def read_slides(path: Path, limits: DeckLimits) -> list[Slide]:
    check_archive(path, limits)
    presentation = Presentation(str(path))
    limits.check_pages(len(presentation.slides))
    width, height = presentation.slide_width or 9_144_000, presentation.slide_height or 6_858_000
    return slides_of([_page(slide, width, height) for slide in presentation.slides])


def _page(slide: Source, width: int, height: int) -> PageBoxes:
    layout = slide.slide_layout
    tree = find(slide.element, "p:cSld/p:spTree")
    found = shapes(tree, layout.element, layout.slide_master.element, Transform())
    return [
        box
        for shape in found
        if shape.role not in _HEADERS_FOOTERS
        for box in _boxes(shape, _paragraphs(shape.lineage[0], slide), width, height)
        if box.text
    ]


def _paragraphs(element: Element, slide: Source) -> list[Element]:
    """Return a text box's or table's paragraphs. SmartArt and chart titles are in parts of their own."""
    for path, name in ((".//dgm:relIds", "dm"), (".//c:chart", "id")):
        if relation := attribute(element, path, f"{{{NAMESPACES['r']}}}{name}"):
            element = parse_xml(slide.part.related_part(relation).blob)
    return [paragraph for paragraph in find_all(element, ".//a:p") if any(text.lines(paragraph))]


def _boxes(shape: Shape, paragraphs: list[Element], width: int, height: int) -> Iterator[Box]:
    """Place the paragraphs within their shape, by estimate: the file does not say where text wraps."""
    left, top, right, bottom = shape.bounds() or (0, height / 2, width, height / 2)
    if not paragraphs or right < 0 or bottom < 0 or left > width or top > height:
        return
    across = (left / width, right / width)
    for paragraph in paragraphs:
        size = shape.font_size(paragraph)
        for line in text.lines(paragraph):
            bulleted = has_bullet(line) or find(paragraph, "a:pPr/a:buChar") is not None
            down = (top / height, (bottom if shape.role == "title" else top + size) / height)
            yield Box(
                clean(line), *across, *down, size / height, bulleted, declared_title=shape.role == "title"
            )
            top = min(top + _LINE_PITCH * size, max(top, bottom - size))
