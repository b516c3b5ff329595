"""Parses a PPTX file's slides, numbered as PowerPoint numbers them: a hidden slide is a blank page."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pptx.oxml import parse_xml
from pptx.slide import Slide as Source

from lector.adapters.documents.layout.boxes import Box, PageBoxes
from lector.adapters.documents.layout.scans import with_scans_read
from lector.adapters.documents.layout.sections import sections_of
from lector.adapters.documents.layout.slides import slides_of
from lector.adapters.documents.limits import DeckLimits, damaged_pages
from lector.adapters.documents.normalize import clean, has_bullet
from lector.adapters.documents.powerpoint import text
from lector.adapters.documents.powerpoint.package import open_presentation
from lector.adapters.documents.powerpoint.pictures import largest_picture, picture_of
from lector.adapters.documents.powerpoint.sections import listed_sections
from lector.adapters.documents.powerpoint.text import NAMESPACES, Element, attribute, find, find_all, tag
from lector.adapters.documents.tesseract import Tesseract
from lector.scoring.slides import Section, Slide

_HEADERS_FOOTERS = ("sldNum", "ftr", "hdr", "dt")
_LINE_PITCH = 1.2
_TITLES = ("title", "ctrTitle")
_DEFAULT_POINTS = 18
_DAMAGE = (KeyError, ValueError, IndexError, TypeError, AttributeError, SyntaxError)
"""What a missing part or a wrong value raises."""
_EMU_PER_POINT = 12_700


@dataclass(frozen=True, slots=True)
class Transform:
    """Maps a group's own coordinates to its parent's."""

    x: float = 0
    y: float = 0
    x_scale: float = 1
    y_scale: float = 1

    def inside(self, group: Element) -> "Transform":
        x, y, width, height = _rectangle(group, "p:grpSpPr/a:xfrm", "off", "ext")
        own_x, own_y, own_width, own_height = _rectangle(group, "p:grpSpPr/a:xfrm", "chOff", "chExt")
        x_scale = self.x_scale * (width / own_width if own_width else 1)
        y_scale = self.y_scale * (height / own_height if own_height else 1)
        x, y = self.x + x * self.x_scale, self.y + y * self.y_scale
        return Transform(x - own_x * x_scale, y - own_y * y_scale, x_scale, y_scale)


@dataclass(frozen=True, slots=True)
class Shape:
    """A shape. `lineage` is its element, then the placeholders of layout and master that it follows."""

    lineage: tuple[Element, ...]
    master: Element
    transform: Transform

    @property
    def role(self) -> str | None:
        """The kind of placeholder, if it is one."""
        return _role(self.lineage[0])

    def bounds(self) -> tuple[float, float, float, float] | None:
        """Return left, top, right and bottom in EMU."""
        for element in self.lineage:
            for path in ("p:spPr/a:xfrm", "p:xfrm"):
                if find(element, path) is not None:
                    x, y, width, height = _rectangle(element, path, "off", "ext")
                    to = self.transform
                    left, top = to.x + x * to.x_scale, to.y + y * to.y_scale
                    return left, top, left + width * to.x_scale, top + height * to.y_scale
        return None

    def font_size(self, paragraph: Element) -> float:
        """Return the paragraph's font size in EMU."""
        level = f"a:lvl{int(attribute(paragraph, 'a:pPr', 'lvl') or 0) + 1}pPr/a:defRPr"
        style = {None: "other", "title": "title"}.get(self.role, "body")
        sizes = (
            attribute(paragraph, "a:r/a:rPr", "sz"),
            *(attribute(element, f"p:txBody/a:lstStyle/{level}", "sz") for element in self.lineage),
            attribute(self.master, f"p:txStyles/p:{style}Style/{level}", "sz"),
        )
        return next((float(size) / 100 for size in sizes if size), _DEFAULT_POINTS) * _EMU_PER_POINT


def read_slides(
    path: Path, limits: DeckLimits, warn: Callable[[str], object]
) -> tuple[list[Slide], list[Section]]:
    tesseract = Tesseract(limits)
    presentation, damaged = open_presentation(path, limits)
    width, height = presentation.slide_width or 9_144_000, presentation.slide_height or 6_858_000
    slides = dict(enumerate(presentation.slides, 1))
    pages = [
        _slide_boxes(slide, width, height, partial(damaged.append, page)) for page, slide in slides.items()
    ]
    if damaged:
        warn(damaged_pages(sorted(set(damaged))))
    pictures = {
        page: picture
        for page, slide in slides.items()
        if not is_hidden(slide) and (picture := largest_picture(slide, width * height))
    }
    pages = with_scans_read(pages, pictures, (), lambda page: picture_of(pictures[page]), tesseract, warn)
    return slides_of(pages), [*listed_sections(presentation), *sections_of(pages)]


def is_hidden(slide: Source) -> bool:
    return slide.element.get("show") in ("0", "false")


def _slide_boxes(slide: Source, width: int, height: int, note_damage: Callable[[], object]) -> PageBoxes:
    """Return the text of the shapes that can be read."""
    if is_hidden(slide):
        return []
    layout = master = parse_xml("<none/>")
    with suppress(*_DAMAGE):  # Without them, only the places and sizes of placeholders are unknown.
        layout = slide.slide_layout.element
        master = slide.slide_layout.slide_master.element
    boxes: PageBoxes = []
    for element in find_all(slide.element, "p:cSld/p:spTree/*"):
        try:
            for shape in shapes([element], layout, master, Transform()):
                if shape.role not in _HEADERS_FOOTERS:
                    boxes += _boxes(shape, _paragraphs(shape.lineage[0], slide), width, height)
        except _DAMAGE:
            note_damage()
    return [box for box in boxes if box.text]


def _paragraphs(element: Element, slide: Source) -> list[Element]:
    """Return a text box's or table's paragraphs. SmartArt and chart titles are in parts of their own."""
    for path, name in ((".//dgm:relIds", "dm"), (".//c:chart", "id")):
        if relation := attribute(element, path, f"{{{NAMESPACES['r']}}}{name}"):
            element = parse_xml(slide.part.related_part(relation).blob)
    return [paragraph for paragraph in find_all(element, ".//a:p") if any(text.lines(paragraph))]


def _boxes(shape: Shape, paragraphs: list[Element], width: int, height: int) -> Iterator[Box]:
    """Place the paragraphs within their shape, by estimate: the file does not say where text wraps."""
    usual_top = 0 if shape.role == "title" else height / 2
    left, top, right, bottom = shape.bounds() or (0, usual_top, width, usual_top)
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


def shapes(
    tree: Iterable[Element], layout: Element, master: Element, transform: Transform
) -> Iterator[Shape]:
    """Yield the visible shapes in the order of drawing, groups opened."""
    for element in tree:
        if attribute(element, "*/p:cNvPr", "hidden") in ("1", "true"):
            continue
        match tag(element):
            case "grpSp":
                yield from shapes(element, layout, master, transform.inside(element))
            case "AlternateContent":  # The first choice has the text; the fallback is a picture of it.
                yield from shapes(element[0], layout, master, transform)
            case "sp" | "graphicFrame":
                yield Shape((element, *_followed(element, layout, master)), master, transform)


def _role(element: Element) -> str | None:
    placeholder = find(element, "*/p:nvPr/p:ph")
    kind = None if placeholder is None else placeholder.get("type", "body")
    return "title" if kind in _TITLES else kind


def _followed(element: Element, layout: Element, master: Element) -> list[Element]:
    """Find the placeholders that a shape follows: the layout's by index, the master's by kind."""
    if (role := _role(element)) is None:
        return []
    path = "p:cSld/p:spTree/p:sp"
    in_layout = [sp for sp in find_all(layout, path) if _role(sp) and _index(sp) == _index(element)]
    return in_layout[:1] + [sp for sp in find_all(master, path) if _role(sp) == role][:1]


def _index(element: Element) -> str:
    return attribute(element, "*/p:nvPr/p:ph", "idx") or "0"


def _rectangle(element: Element, path: str, offset: str, extent: str) -> list[float]:
    parts = ((offset, "x"), (offset, "y"), (extent, "cx"), (extent, "cy"))
    return [float(attribute(element, f"{path}/a:{child}", name) or 0) for child, name in parts]
