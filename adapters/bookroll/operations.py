"""Translates between BookRoll's operations and what they do to the page on display."""

import re

from lector.adapters.parsed_records import MaterialChanged
from lector.adapters.xapi.dialects.base import Action
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.statement import InvalidStatement
from lector.adapters.xapi.validation import page
from lector.scoring.reading.events import CLOSE, MOVE, OPEN, STAY, Event, Material

_WORD = re.compile(r"[^\W_]+")
_CHANGES = frozenset({"REGISTER_CONTENTS", "EDIT_CONTENTS", "DELETE_CONTENTS"})


def action(
    name: str, contents: Material, number: object, settings: ReaderSettings
) -> Action | MaterialChanged:
    """Translate an operation that was done on the page `number`. Raises InvalidStatement."""
    name = "_".join(_WORD.findall(name.upper()))
    if not name:
        raise InvalidStatement("no operation name")
    if name in _CHANGES:
        return MaterialChanged(contents.id)
    operation, left, shown = _pages(name, page(number, "the page number"), settings)
    return operation, contents, left, shown, None


def _pages(name: str, on: int, settings: ReaderSettings) -> tuple[int, int | None, int | None]:
    if name == "OPEN":
        return OPEN, None, on
    if name == "CLOSE":
        return CLOSE, on, None
    if name == "NEXT":
        return MOVE, on, on + 1
    if name == "PREV":
        return MOVE, on, max(on - 1, 1)
    if name.endswith("_JUMP"):
        return (MOVE, on, None) if settings.jump_page == "left" else (MOVE, None, on)
    return STAY, on, on


def operation_of(event: Event) -> tuple[str, int | None]:
    """Return the name and page under which BookRoll would log this event."""
    if event.operation == OPEN:
        return "OPEN", event.shown
    if event.operation == CLOSE:
        return "CLOSE", event.left
    if event.operation == STAY:
        return "ADD MARKER", event.left
    step = event.shown - event.left if event.shown and event.left else 0
    return {1: "NEXT", -1: "PREV"}.get(step, "PAGE_JUMP"), event.left
