"""BookRoll's event log as a CSV file, in the layout of the data challenges and of OpenLA."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO
from zoneinfo import ZoneInfo

from lector.adapters.bookroll.operations import operation_of
from lector.adapters.bookroll.rows import ROW_MARK
from lector.adapters.csv.reader import read_table
from lector.adapters.xapi.agents import display
from lector.scoring.calendar import from_us
from lector.scoring.reading.events import STAY, Event

_REQUIRED = ("userid", "contentsid", "operationname", "pageno", "eventtime")
_OPTIONAL = ("contextid", "version")
_LAYOUT = (*_REQUIRED[:4], "marker", "memo_length", "devicecode", "eventtime")


def rows(
    path: Path, *, time_zone: str, home_page: str, encoding: str
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each line number, and all that `read_row` needs. Memo and marker columns are never read."""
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
