"""Readers that the administrator describes in the settings."""

import re

import msgspec

from lector.adapters.xapi.dialects.base import Action
from lector.adapters.xapi.settings import CustomDialect, ReaderSettings
from lector.adapters.xapi.statement import Statement
from lector.adapters.xapi.validation import at, context_activities, label, material, page
from lector.scoring.reading.events import CLOSE, MOVE, OPEN, OTHER, STAY

_OPERATIONS = {"open": OPEN, "move": MOVE, "stay": STAY, "close": CLOSE, None: OTHER}


def read(reader: CustomDialect, statement: Statement, raw: bytes, settings: ReaderSettings) -> Action | None:
    operation = _OPERATIONS[reader.verbs.get(statement.verb.id)]
    closes = "close" in reader.verbs.values()
    if operation == OTHER and (closes or not reader.material_pattern):
        return None
    fields = msgspec.json.decode(raw)
    id = _cut(at(fields, *reader.material), reader.material_pattern)
    if not id and reader.material_pattern:
        return None
    course = (
        label(at(fields, *reader.course)) if reader.course else context_activities(statement).likely_course
    )
    deck = material(id, course, "", closes)
    if operation == OTHER:
        return OTHER, deck, None, None, None
    number = _cut(at(fields, *reader.page), reader.page_pattern)
    if not number and operation in (OPEN, CLOSE):
        return operation, deck, None, None, None
    on = page(number, f"the page of {reader.name}", reader.first_page)
    leaves = operation in (STAY, CLOSE) or (operation == MOVE and reader.page_is == "left")
    return operation, deck, on if leaves else None, on if operation == STAY or not leaves else None, None


def _cut(value: object, pattern: str | None) -> str:
    if pattern is None:
        return label(value)
    found = re.search(pattern, label(value))
    return found[1] or "" if found else ""
