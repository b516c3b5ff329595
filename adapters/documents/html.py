"""Parses HTML into paragraphs and slides: for Markdown, H5P and Moodle Books."""

import re
from dataclasses import dataclass
from html import escape

from lxml import etree, html

from lector.adapters.documents.normalize import GAP, clean, make_slide, variable
from lector.scoring.slides import Slide

FORMULA = "tex-formula"
"""The tag of an element that holds a formula's TeX source."""

_HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
_BLOCKS = _HEADINGS | html.defs.block_tags | {"br", "section", "article", "figcaption", "summary", "aside"}
_UNSEEN = frozenset({"script", "style", "head", "template", "rt", "rp", "svg", "math"})
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDING_CLASSES = frozenset({("aside", "notes"), ("span", "content-hidden")})


@dataclass(frozen=True, slots=True)
class Block:
    text: str
    is_heading: bool = False


def formula(tex: str, *, display: bool) -> str:
    return f'<{FORMULA} display="{"block" if display else "inline"}">{escape(tex)}</{FORMULA}>'


def visible(markup: str) -> html.HtmlElement:
    """Parse HTML, and drop its comments, its speaker notes and what its author has hidden."""
    # Without `huge_tree`, the rest of the page is lost after a large image that is given as data.
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = html.document_fromstring(f"<body>{markup}</body>".encode(errors="replace"), parser)
    for element in root.xpath("body//*[@hidden or @style or @class]"):
        classes = {(element.tag, name) for name in element.get("class", "").split()}
        if (
            "hidden" in element.attrib
            or _HIDING_STYLE.search(element.get("style", ""))
            or classes & _HIDING_CLASSES
        ):
            element.drop_tree()
    return root


def blocks(markup: str) -> list[Block]:
    """Return the paragraphs, list items, cells and lines of code that a browser would show."""
    root = visible(markup)
    for element in root.iter(FORMULA):
        is_letter = element.get("display") == "inline" and re.fullmatch("[A-Za-z]", element.text or "")
        element.text = variable(element.text) if is_letter else GAP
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
