"""Computes slide times from BookRoll's event log in a DataFrame."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from lector.adapters.bookroll.event_log import action
from lector.adapters.parsed_records import MaterialChanged
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.statement import InvalidStatement
from lector.scoring.arrays import Ints
from lector.scoring.errors import UsageError
from lector.scoring.reading.events import OTHER, SECOND, Material
from lector.scoring.reading.rule import Rule
from lector.scoring.reading.rule_vectorized import NO_PAGE, Events, visit_columns

_COLUMNS = ("userid", "contentsid", "operationname", "pageno", "eventtime")


def slide_times(
    log: pd.DataFrame, *, rule: Rule = Rule(), jump_page: Literal["left", "shown"] = "left"
) -> pd.DataFrame:
    """Compute seconds per learner, material and page, from rows in any order. A bad row is a UsageError.

    `log` has the columns userid, contentsid, operationname, pageno and eventtime.
    """
    if missing := [name for name in _COLUMNS if name not in log]:
        raise UsageError(f"the log lacks the columns {', '.join(missing)}")
    (learner, learners), (material, materials) = _numbered(log, "userid"), _numbered(log, "contentsid")
    operation, left, shown = _actions(log, ReaderSettings(jump_page=jump_page))
    events = Events(learner, _times_us(log["eventtime"]), operation, material, left, shown)
    if (operation == OTHER).any():
        events = events.take(np.flatnonzero(operation != OTHER))
    found = visit_columns(events, list(map(str, materials)), rule)
    shape = (len(learners) or 1, len(materials) or 1, int(found.page.max(initial=0)) + 1)
    place, keys = pd.factorize(np.ravel_multi_index(found[:3], shape))
    who, what, page = np.unravel_index(keys, shape)
    seconds = np.bincount(place, found.time_us) / SECOND
    return pd.DataFrame(
        {"learner": learners[who], "material": materials[what], "page": page, "seconds": seconds}
    )


def _numbered(log: pd.DataFrame, column: str) -> tuple[Ints, Any]:
    codes, values = pd.factorize(log[column])
    if (codes < 0).any():
        raise UsageError(f"{column} is empty in row {log.index[int(codes.argmin())]}")
    return codes.astype(np.int64, copy=False), values


def _actions(log: pd.DataFrame, settings: ReaderSettings) -> list[Ints]:
    """Return the operation, the page left and the page shown, worked out once for each name and page."""
    (name, names), (page, pages) = _numbered(log, "operationname"), _numbered(log, "pageno")
    pair, pairs = pd.factorize(name * len(pages) + page)
    table, numbers = np.full((3, len(pairs)), OTHER), pages.tolist()
    for place, code in enumerate(pairs.tolist()):
        try:
            done = action(str(names[code // len(pages)]), Material(""), numbers[code % len(pages)], settings)
        except InvalidStatement as error:
            raise UsageError(f"row {log.index[int(np.argmax(pair == place))]}: {error}") from None
        if not isinstance(done, MaterialChanged):
            table[:, place] = done[0], done[2] or NO_PAGE, done[3] or NO_PAGE
    return [row[pair] for row in table]


def _times_us(column: "pd.Series[Any]") -> Ints:
    """Parse times. Text must start with the year, or pandas would guess at 4/8/2024 and at bare numbers."""
    times = column
    if not pd.api.types.is_datetime64_any_dtype(column):
        times = pd.to_datetime(column.astype(str), format="ISO8601", utc=True, errors="coerce", cache=False)
    if times.hasnans:
        raise UsageError(f"eventtime in row {times.isna().idxmax()} is no time such as 2024-04-08 09:05:03")
    return np.asarray(times.dt.as_unit("us").astype("int64"))
