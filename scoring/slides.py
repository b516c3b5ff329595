"""Slides and decks, as text."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Slide:
    """The text of one page. In `body`, a newline ends a paragraph, bullet or table cell."""

    title: str
    body: str

    @property
    def heading(self) -> str:
        """The title or, on a slide without one, the first line."""
        return self.title or self.body.partition("\n")[0]


@dataclass(frozen=True, slots=True)
class Section:
    """The start of a part that a file marks. Level 0 is the outermost.

    The mark is an entry of the file's own `contents`, such as a bookmark; a change of the running `header`;
    or a `divider`, a slide that is laid out to show only a heading.
    """

    page: int
    name: str
    level: int = 0
    mark: Literal["contents", "header", "divider"] = "contents"


@dataclass(frozen=True, slots=True)
class Deck:
    """A file's slides in page order: page n is `slides[n - 1]`.

    `warning` says why a deck gives no text: an image-only deck has blank slides, an unreadable one none.
    """

    name: str
    slides: tuple[Slide, ...]
    warning: str | None = None
    sections: tuple[Section, ...] = ()
    headings: tuple[str, ...] = ()
    """What the course page calls the deck, and the section that lists it."""
