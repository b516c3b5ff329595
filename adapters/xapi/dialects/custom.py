"""Parses the dialects that the administrator describes in the settings."""

import re

import msgspec

from lector.adapters.parsed_records import Action
from lector.adapters.xapi.settings import CustomDialect, ReaderSettings
from lector.adapters.xapi.statement import Statement
from lector.adapters.xapi.validation import at, context_activities, label, material, page
from lector.scoring.reading.events import CLOSE, MOVE, OPEN, OTHER, STAY

_OPERATIONS = {"open": OPEN, "move": MOVE, "stay": STAY, "close": CLOSE, None: OTHER}


def read(dialect: CustomDialect, statement: Statement, raw: bytes, settings: ReaderSettings) -> Action | None:
    operation = _OPERATIONS[dialect.verbs.get(statement.verb.id)]
    closes = "close" in dialect.verbs.values()
    if operation == OTHER and (closes or not dialect.material_pattern):
        return None
    fields = msgspec.json.decode(raw)
    id = _cut(at(fields, *dialect.material), dialect.material_pattern)
    if not id and dialect.material_pattern:
        return None
    course = (
        label(at(fields, *dialect.course)) if dialect.course else context_activities(statement).likely_course
    )
    deck = material(id, course, "", closes)
    if operation == OTHER:
        return OTHER, deck, None, None, None
    number = _cut(at(fields, *dialect.page), dialect.page_pattern)
    if not number and operation in (OPEN, CLOSE):
        return operation, deck, None, None, None
    on = page(number, f"the page of {dialect.name}", dialect.first_page)
    leaves = operation in (STAY, CLOSE) or (operation == MOVE and dialect.page_is == "left")
    return operation, deck, on if leaves else None, on if operation == STAY or not leaves else None, None


def _cut(value: object, pattern: str | None) -> str:
    if pattern is None:
        return label(value)
    found = re.search(pattern, label(value))
    return found[1] or "" if found else ""
