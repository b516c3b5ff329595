"""Parses an H5P Course Presentation into slides."""

import html
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from lector.adapters.documents.html import blocks, titled_by_heading
from lector.adapters.documents.limits import DeckLimits, UnreadableDeck, check_archive
from lector.adapters.documents.normalize import make_slide
from lector.scoring.slides import Slide

# Other fields hold paths, settings and the labels of buttons.
_TEXT_FIELDS = frozenset({"text", "question", "questions", "taskDescription", "textField", "statement"})
_LABELS = frozenset({"l10n", "a11y", "UI", "metadata"})
_HEAD_PERCENT = 20
_LONGEST_TITLE = 80


def read_slides(path: Path, limits: DeckLimits) -> list[Slide]:
    check_archive(path, limits)
    with ZipFile(path) as archive:
        content = json.loads(archive.read("content/content.json"))
    if "presentation" not in content:
        raise UnreadableDeck("is H5P content of another type; only a Course Presentation has slides")
    slides = content["presentation"]["slides"]
    limits.check_pages(len(slides))
    return [_slide(slide) for slide in slides]


def _slide(slide: dict[str, Any]) -> Slide:
    elements = sorted(slide.get("elements") or [], key=_top)
    found = [block for markup in _texts(elements) for block in blocks(markup)]
    if any(block.is_heading for block in found):
        return titled_by_heading(found)
    title = _menu_entry(slide) or _top_line(elements)
    return make_slide(title, (block.text for block in found if block.text != title))


def _top(element: dict[str, Any]) -> float:
    return float(element.get("y") or 0)


def _menu_entry(slide: dict[str, Any]) -> str:
    return html.unescape((slide.get("keywords") or [{}])[0].get("main") or "")


def _top_line(elements: list[dict[str, Any]]) -> str:
    """Return a lone short line at the top, which many authors enlarge instead of choosing a heading."""
    for element in elements:
        if found := [block.text for markup in _texts(element) for block in blocks(markup)]:
            is_title = _top(element) < _HEAD_PERCENT and len(found) == 1 and len(found[0]) <= _LONGEST_TITLE
            return found[0] if is_title else ""
    return ""


def _texts(value: object, field: str = "") -> Iterator[str]:
    if isinstance(value, dict) and field not in _LABELS:
        for name, inner in value.items():
            yield from _texts(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(inner, field)
    elif isinstance(value, str) and field in _TEXT_FIELDS:
        yield value
