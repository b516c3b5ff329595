"""What is known of a shown deck besides its pictures. Pages count from 1."""

from msgspec import Struct

MAX_SIDE_PX = 4096
PICTURE_TYPE = "image/webp"

Rectangle = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the displayed page from its top left corner."""


class Word(Struct, frozen=True):
    """A word with any space that follows it, or one Japanese or Chinese character."""

    text: str
    box: Rectangle


class TextLine(Struct, frozen=True):
    """`angle` is the direction of writing as displayed, in degrees anticlockwise: 90 runs upwards."""

    words: tuple[Word, ...]
    box: Rectangle
    angle: int

    @property
    def text(self) -> str:
        return "".join(word.text for word in self.words)


class Link(Struct, frozen=True, omit_defaults=True):
    """Leads either to an http, https or mailto address, or to a page of the deck."""

    box: Rectangle
    url: str | None = None
    page: int | None = None


class TextLayer(Struct, frozen=True):
    """A page's displayed size in points, its text in drawing order, and its links."""

    width: float
    height: float
    lines: tuple[TextLine, ...]
    links: tuple[Link, ...]


class Bookmark(Struct, frozen=True):
    """An entry of the deck's table of contents. The top level is 1."""

    level: int
    title: str
    page: int


class Overview(Struct, frozen=True):
    """Each page's displayed width and height in points, and the deck's bookmarks."""

    sizes: tuple[tuple[float, float], ...]
    bookmarks: tuple[Bookmark, ...]
