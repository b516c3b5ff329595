"""Parses a Moodle Book as the Moodle adapter stores it: a JSON list of chapters, each a slide."""

import re
from html import escape, unescape
from pathlib import Path
from urllib.parse import unquote

import msgspec

from lector.adapters.documents.html import blocks
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.normalize import clean, make_slide
from lector.scoring.slides import Section, Slide


class Chapter(msgspec.Struct, frozen=True, omit_defaults=True):
    title: str
    html: str
    images: dict[str, str] = {}
    """The name of each image's copy, which lies beside the Book, by its path within the chapter."""
    subchapter: bool = False

    def image(self, address: str) -> str:
        """Return the copy of the image at that address, or nothing if it is not the chapter's own."""
        path = unquote(re.split("[?#]", address)[0])
        own = re.sub(
            r"^(?:@@PLUGINFILE@@|.*/pluginfile\.php/\d+/mod_(?:book/chapter|page/content)/\d+)/", "", path
        )
        return self.images.get(own, "")

    def page(self) -> str:
        """Return the chapter's HTML, under its title unless it repeats that as a heading."""
        title = unescape(self.title)
        repeated = any(block.is_heading and clean(block.text) == clean(title) for block in blocks(self.html))
        return self.html if repeated or not title.strip() else f"<h2>{escape(title)}</h2>{self.html}"


def read_slides(path: Path, limits: DeckLimits) -> tuple[list[Slide], list[Section]]:
    chapters = read_chapters(path, limits)
    slides = [_slide(chapter) for chapter in chapters]
    pairs = enumerate(zip(chapters, slides, strict=True), 1)
    return slides, [Section(page, slide.title) for page, (chapter, slide) in pairs if not chapter.subchapter]


def read_chapters(path: Path, limits: DeckLimits) -> list[Chapter]:
    chapters = msgspec.json.decode(path.read_bytes(), type=list[Chapter])
    limits.check_pages(len(chapters))
    return chapters


def _slide(chapter: Chapter) -> Slide:
    """Make a chapter's slide. Parsing undoes the random character references that hide e-mail addresses."""
    title = clean(unescape(chapter.title))
    body = (
        block.text for block in blocks(chapter.html) if not block.is_heading or clean(block.text) != title
    )
    return make_slide(title, body)
