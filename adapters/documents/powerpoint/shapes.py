"""Finds a slide's shapes, with the place and font size that they inherit."""

from collections.abc import Iterator
from dataclasses import dataclass

from lector.adapters.documents.powerpoint.text import Element, attribute, find, find_all, tag

_TITLES = ("title", "ctrTitle")
_DEFAULT_POINTS = 18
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


def shapes(tree: Element, layout: Element, master: Element, transform: Transform) -> Iterator[Shape]:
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
