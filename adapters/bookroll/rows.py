"""One row of BookRoll's event log."""

from collections.abc import Mapping
from functools import lru_cache
from hashlib import blake2b

import msgspec

from lector.adapters.bookroll.operations import action
from lector.adapters.csv.datetimes import parse_time
from lector.adapters.parsed_records import MaterialChanged
from lector.adapters.xapi import agents, validation
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.statement import InvalidStatement
from lector.scoring.reading.events import Event

ROW_MARK = "bookroll_time_zone"
"""The key under which a row carries its zone, and by which a stored row is told from a statement."""


def read_row(row: Mapping[str, object], settings: ReaderSettings, now_us: int) -> Event | MaterialChanged:
    """`row` holds the columns, the zone, `home_page` and perhaps a `problem`. Raises Unusable."""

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
