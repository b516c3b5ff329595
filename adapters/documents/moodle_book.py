"""Parses a Moodle Book as the Moodle adapter stores it: a JSON list of chapters, each a slide."""

import html
from pathlib import Path

import msgspec

from lector.adapters.documents.html import blocks
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.normalize import clean, make_slide
from lector.scoring.slides import Slide


class _StoredChapter(msgspec.Struct, frozen=True):
    title: str
    html: str


def read_slides(path: Path, limits: DeckLimits) -> list[Slide]:
    chapters = msgspec.json.decode(path.read_bytes(), type=list[_StoredChapter])
    limits.check_pages(len(chapters))
    return [_slide(chapter) for chapter in chapters]


def _slide(chapter: _StoredChapter) -> Slide:
    """Make a chapter's slide. Parsing undoes the random character references that hide e-mail addresses."""
    title = clean(html.unescape(chapter.title))
    body = (
        block.text for block in blocks(chapter.html) if not block.is_heading or clean(block.text) != title
    )
    return make_slide(title, body)
