"""Parses HTML into paragraphs and slides: for Markdown and H5P, and a Moodle Book's chapters."""

from dataclasses import dataclass
from html import unescape
from pathlib import Path

import msgspec
from lxml import etree, html

from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.normalize import clean, make_slide
from lector.scoring.slides import Slide

_HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
_BLOCKS = _HEADINGS | html.defs.block_tags | {"br", "section", "article", "figcaption", "summary", "aside"}
_UNSEEN = frozenset({"script", "style", "head", "template", "rt", "rp", "svg", "math"})


@dataclass(frozen=True, slots=True)
class Block:
    text: str
    is_heading: bool = False


def blocks(markup: str) -> list[Block]:
    """Return the paragraphs, list items, cells and lines of code that a browser would show."""
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = html.document_fromstring(f"<body>{markup}</body>".encode(errors="replace"), parser)
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    found: list[Block] = []
    text = ""
    inside: list[str] = []
    for event, element in etree.iterwalk(root, events=("start", "end")):
        heading = not _HEADINGS.isdisjoint(inside)
        if element.tag == "br" and heading:
            text += " "
        elif element.tag in _BLOCKS or element.tag == "body":
            found += [Block(line, heading) for line in (text.splitlines() if "pre" in inside else [text])]
            text = ""
        if event == "start":
            inside.append(element.tag)
            text += element.text or ""
        else:
            inside.pop()
            text += element.tail or ""
    return [block for block in found if clean(block.text)]


def titled_by_heading(found: list[Block]) -> Slide:
    """Return the slide whose title is the first heading."""
    title = next((block for block in found if block.is_heading), Block(""))
    return make_slide(title.text, (block.text for block in found if block is not title))


class _StoredChapter(msgspec.Struct, frozen=True):
    title: str
    html: str


def read_slides(path: Path, limits: DeckLimits) -> list[Slide]:
    """Parse a Book as the Moodle adapter stores it: a JSON list of chapters, each a slide."""
    chapters = msgspec.json.decode(path.read_bytes(), type=list[_StoredChapter])
    limits.check_pages(len(chapters))
    return [_slide(chapter) for chapter in chapters]


def _slide(chapter: _StoredChapter) -> Slide:
    """Make a chapter's slide. Parsing undoes the random character references that hide e-mail addresses."""
    title = clean(unescape(chapter.title))
    body = (
        block.text for block in blocks(chapter.html) if not block.is_heading or clean(block.text) != title
    )
    return make_slide(title, body)
