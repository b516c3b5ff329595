"""Parses and writes BookRoll's event log as CSV, in the layout of the data challenges and of OpenLA."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import TextIO
from zoneinfo import ZoneInfo

import msgspec

from lector.adapters.bookroll.operations import action, operation_of
from lector.adapters.csv.datetimes import parse_time
from lector.adapters.csv.table import read_table
from lector.adapters.parsed_records import MaterialChanged
from lector.adapters.xapi import agents, validation
from lector.adapters.xapi.agents import display
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.statement import InvalidStatement
from lector.scoring.calendar import from_us
from lector.scoring.reading.events import STAY, Event

_REQUIRED = ("userid", "contentsid", "operationname", "pageno", "eventtime")
_OPTIONAL = ("contextid", "version")
_LAYOUT = (*_REQUIRED[:4], "marker", "memo_length", "devicecode", "eventtime")


def rows(
    path: Path, *, time_zone: str, home_page: str, encoding: str
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each line number with all that `read_row` needs. Memo and marker columns are never read."""
    setting = {ROW_MARK: time_zone, "home_page": home_page}
    for row in read_table(path, _REQUIRED, _OPTIONAL, encoding=encoding, ids=("userid",)):
        yield row.line, {"problem": row.problem, **setting} if row.problem else {**row.values, **setting}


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


ROW_MARK = "bookroll_time_zone"
"""The key under which a row carries its zone, and by which a stored row is told from a statement."""


def read_row(row: Mapping[str, object], settings: ReaderSettings, now_us: int) -> Event | MaterialChanged:
    """Parse a row: its columns, the zone, `home_page` and perhaps a `problem`. Raises InvalidStatement."""

    def cell(column: str) -> str:
        return validation.label(row.get(column))

    if problem := cell("problem"):
        raise InvalidStatement(" ".join(problem[:200].replace("\0", " ").split()))
    contents = validation.material(cell("contentsid"), cell("contextid"), cell("version"))
    done = action(cell("operationname"), contents, cell("pageno"), settings)
    if isinstance(done, MaterialChanged):
        return done
    time_us = validation.plausible(_time_us(cell("eventtime"), cell(ROW_MARK)), now_us)
    learner = _learner(cell("userid"), cell("home_page"))
    # The id leaves out the zone, so that a file read again under a corrected zone does not count twice.
    on_clock_us = time_us if cell(ROW_MARK) == "UTC" else _time_us(cell("eventtime"), "UTC")
    id = blake2b(msgspec.msgpack.encode((learner, on_clock_us, done)), digest_size=16).digest()
    return Event(learner, time_us, *done, id)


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
