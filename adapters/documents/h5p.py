"""An H5P Course Presentation."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from lector.adapters.documents.archive import check_archive
from lector.adapters.documents.limits import DeckLimits, UnreadableDeck
from lector.adapters.documents.markup import Block, blocks, titled_by_heading
from lector.scoring.slides import Slide

# Other fields hold paths, settings and the labels of buttons.
_TEXT_FIELDS = frozenset({"text", "question", "questions", "taskDescription", "textField", "statement"})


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
    """Titled by its first heading, or else by its entry in the presentation's menu."""
    elements = sorted(slide.get("elements") or [], key=lambda element: float(element.get("y") or 0))
    found = [block for markup in _texts(elements) for block in blocks(markup)]
    if not any(block.is_heading for block in found):
        found += [Block(keyword.get("main", ""), True) for keyword in (slide.get("keywords") or [])[:1]]
    return titled_by_heading(found)


def _texts(value: object, field: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _texts(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(inner, field)
    elif isinstance(value, str) and field in _TEXT_FIELDS:
        yield value
