"""Parses and writes BookRoll's log of operations, in the CSV layout of the data challenges and OpenLA."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import TextIO
from zoneinfo import ZoneInfo

import msgspec

from lector.adapters.csv.datetimes import parse_time
from lector.adapters.csv.table import read_table
from lector.adapters.parsed_records import Action, DifficultMarker, MaterialChanged
from lector.adapters.xapi import agents, validation
from lector.adapters.xapi.agents import display
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.statement import InvalidStatement
from lector.adapters.xapi.validation import page
from lector.scoring.calendar import from_us
from lector.scoring.reading.events import CLOSE, MOVE, OPEN, STAY, Event, Material

_REQUIRED = ("userid", "contentsid", "operationname", "pageno", "eventtime")
_OPTIONAL = ("contextid", "version", "marker")
_LAYOUT = (*_REQUIRED[:4], "marker", "memo_length", "devicecode", "eventtime")
_WORD = re.compile(r"[^\W_]+")
_CHANGE = re.compile("(REGIST(ER)?|ADD|CREATE|UPLOAD|EDIT|UPDATE|CHANGE|REPLACE|DELETE|REMOVE)_?CONTENTS?")
_DIFFICULT = "difficult"
_MARKER_CHANGES = {"ADD_MARKER": 1, "DELETE_MARKER": -1}
ROW_MARK = "bookroll_time_zone"
"""The key under which a row carries its zone, and which marks a stored record as a row."""


def rows(
    path: Path, *, time_zone: str, home_page: str, encoding: str
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each line number with all that `read_row` needs. That includes no text that a learner wrote."""
    setting = {ROW_MARK: time_zone, "home_page": home_page}
    for row in read_table(
        path, _REQUIRED, _OPTIONAL, encoding=encoding, ids=("userid",), dates=("eventtime",)
    ):
        cells = {"problem": row.problem, **setting} if row.problem else {**row.values, **setting}
        if cells.pop("marker", "").lower() == _DIFFICULT:
            cells["marker"] = _DIFFICULT
        yield row.line, cells


def write_log(events: Iterable[Event], file: TextIO, time_zone: str) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(_LAYOUT)
    zone = ZoneInfo(time_zone)
    for event in events:
        if event.material:
            local = from_us(event.time_us).astimezone(zone).replace(tzinfo=None).isoformat(" ")
            marker = "important" if event.operation == STAY else ""
            writer.writerow(
                (display(event.learner), event.material.id, *operation_of(event), marker, 0, "pc", local)
            )


def read_row(row: Mapping[str, object], settings: ReaderSettings, now_us: int) -> Event | MaterialChanged:
    """Parse a row: its columns, the zone, `home_page` and perhaps a `problem`. Raises InvalidStatement."""

    def cell(column: str) -> str:
        return validation.label(row.get(column))

    if problem := cell("problem"):
        raise InvalidStatement(" ".join(problem[:200].replace("\0", " ").split()))
    contents = validation.material(cell("contentsid"), cell("contextid"), cell("version"))
    done = action(cell("operationname"), contents, cell("pageno"), settings)
    if not isinstance(done, MaterialChanged):
        return _event(cell, done, now_us)
    with suppress(InvalidStatement):
        on = page(cell("pageno"), "the page number")
        return MaterialChanged(done.material, _event(cell, (STAY, contents, on, on, None), now_us).id)
    return done


def _event(cell: Callable[[str], str], done: Action, now_us: int) -> Event:
    time_us = validation.plausible(_time_us(cell("eventtime"), cell(ROW_MARK)), now_us)
    learner = _learner(cell("userid"), cell("home_page"))
    # The id leaves out the zone, so that a file read again under a corrected zone does not count twice.
    on_clock_us = time_us if cell(ROW_MARK) == "UTC" else _time_us(cell("eventtime"), "UTC")
    id = blake2b(msgspec.msgpack.encode((learner, on_clock_us, done)), digest_size=16).digest()
    if (marker := cell("marker")) and (change := marker_change(cell("operationname"), marker)):
        return DifficultMarker(learner, time_us, *done, id, change=change)
    return Event(learner, time_us, *done, id)


def marker_change(operation: str, marker: str) -> int:
    """Return 1 if an operation adds a "difficult" marker, -1 if it deletes one, and else 0."""
    return _MARKER_CHANGES.get(_plain_name(operation), 0) if marker.lower() == _DIFFICULT else 0


def _plain_name(operation: str) -> str:
    return "_".join(_WORD.findall(operation.upper()))


def _time_us(text: str, zone: str) -> int:
    try:
        moment_us = parse_time(text, zone)
    except ValueError as error:
        raise InvalidStatement(f"no usable time: {error}") from None
    except (KeyError, OSError):
        raise InvalidStatement("no usable time: the time zone is unknown") from None
    if not (":" in text or "：" in text or "時" in text or (text[:10].isdecimal() and len(text) >= 10)):
        raise InvalidStatement("no usable time: eventtime has a date but no time of day")
    return moment_us


@lru_cache(maxsize=65_536)
def _learner(user_id: str, home_page: str) -> str:
    try:
        return agents.parse(user_id, home_page)
    except agents.InvalidAgent as error:
        raise InvalidStatement(f"no usable learner: {error}") from None


def action(
    name: str, contents: Material, number: object, settings: ReaderSettings
) -> Action | MaterialChanged:
    """Translate an operation that was done on the page `number`. Raises InvalidStatement."""
    name = _plain_name(name)
    if not name:
        raise InvalidStatement("no operation name")
    if _CHANGE.fullmatch(name):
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
