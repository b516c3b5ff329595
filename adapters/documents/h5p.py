"""Parses an H5P Course Presentation into slides, which never hold the answer to a task."""

import html
import json
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from lector.adapters.documents.html import blocks, titled_by_heading
from lector.adapters.documents.limits import DeckLimits, UnreadableDeck, check_archive
from lector.adapters.documents.normalize import make_slide
from lector.scoring.slides import Section, Slide

_Json = dict[str, Any]

# Only what these tables name is shown, by content type and field. Any other field may hold an answer.
_TEXTS = {"H5P.AdvancedText": "text", "H5P.Text": "text", "H5P.ContinuousText": "text", "H5P.Table": "text"}
_PROMPTS = {
    "H5P.MultiChoice": "question",
    "H5P.TrueFalse": "question",
    "H5P.Blanks": "text",
    "H5P.DragText": "taskDescription",
    "H5P.MarkTheWords": "taskDescription",
    "H5P.Summary": "intro",
}
_HEAD_PERCENT = 20
_LONGEST_TITLE = 80


def read_slides(path: Path, limits: DeckLimits) -> tuple[list[Slide], list[Section]]:
    return [_slide(slide) for slide in _read(path, limits)], []


def read_pages(path: Path, limits: DeckLimits) -> list[str]:
    """Return each slide as HTML that is not yet sanitised, with its elements from top to bottom."""
    return [_page(slide) for slide in _read(path, limits)]


def _read(path: Path, limits: DeckLimits) -> list[_Json]:
    check_archive(path, limits)
    with ZipFile(path) as archive:
        content = json.loads(archive.read("content/content.json"))
    if "presentation" not in content:
        raise UnreadableDeck("is H5P content of another type; only a Course Presentation has slides")
    slides: list[_Json] = content["presentation"]["slides"]
    limits.check_pages(len(slides))
    return slides


def _slide(slide: _Json) -> Slide:
    elements = _elements(slide)
    found = [block for element in elements for block in blocks(_markup(element))]
    if any(block.is_heading for block in found):
        return titled_by_heading(found)
    title = _menu_entry(slide) or _top_line(elements)
    return make_slide(title, (block.text for block in found if block.text != title))


def _page(slide: _Json) -> str:
    markup = "".join(map(_markup, _elements(slide)))
    title, found = _menu_entry(slide), blocks(markup)
    if title and not any(block.is_heading or block.text == title for block in found):
        markup = f"<h2>{html.escape(title)}</h2>{markup}"
    if picture := _field(slide, "slideBackgroundSelector", "imageSlideBackground", "path"):
        markup += f'<img class="background" src="{html.escape(picture)}">'
    return markup


def _elements(slide: _Json) -> list[_Json]:
    return sorted(slide.get("elements") or [], key=_top)


def _top(element: _Json) -> float:
    return float(element.get("y") or 0)


def _menu_entry(slide: _Json) -> str:
    return html.unescape((slide.get("keywords") or [{}])[0].get("main") or "")


def _top_line(elements: list[_Json]) -> str:
    """Return a lone short line at the top, which many authors enlarge instead of choosing a heading."""
    for element in elements:
        if found := [block.text for block in blocks(_markup(element))]:
            is_title = _top(element) < _HEAD_PERCENT and len(found) == 1 and len(found[0]) <= _LONGEST_TITLE
            return found[0] if is_title else ""
    return ""


def _markup(element: _Json) -> str:
    def parameter(*names: str) -> str:
        return _field(element, "action", "params", *names)

    def plain(text: str) -> str:
        return html.escape(html.unescape(text))

    kind = _field(element, "action", "library").partition(" ")[0]
    if kind in _TEXTS:
        return f"<div>{parameter(_TEXTS[kind])}</div>"
    if kind in _PROMPTS:
        return f'<div class="task">{parameter(_PROMPTS[kind])}</div>'
    if kind == "H5P.Image":
        return f'<p><img src="{plain(parameter("file", "path"))}" alt="{plain(parameter("alt"))}"></p>'
    if kind == "H5P.Link":
        address = plain(parameter("linkWidget", "protocol") + parameter("linkWidget", "url"))
        return f'<p><a href="{address}">{plain(parameter("title")) or address}</a></p>'
    return ""


def _field(value: object, *names: str) -> str:
    """Return the text at a path of field names, or nothing if there is none."""
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""
