"""Writes what differs in slide times and topic times. A cell is one (course, local day, learner)."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, Table

from lector.connector.pipeline.derive.attribution import UNMATCHED, SlideTimeBuilder
from lector.connector.store import bulk
from lector.connector.store.bulk import Row
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.schema.times import changes, pending, readings, slide_times, topic_times
from lector.connector.store.shared_state import SharedCounter, advance
from lector.scoring.reading.allocation import share

CELL = "course day learner"
Rows = Mapping[Row, Row]
"""A table's rows: the values by key."""


def replace_days(db: Connection, cache: CourseCache, placed: SlideTimeBuilder, days: set[Row]) -> set[Row]:
    """Make `placed` all there is on these (UTC day, learner) pairs. Returns the cells that changed."""
    old_readings = stored(db, readings, "utc_day learner", days)
    write_differences(db, readings, old_readings, placed.readings)
    cells = {
        (course, day, learner)
        for _, learner, _, course, day in (*old_readings, *placed.readings)
        if course != UNMATCHED
    }
    old = stored(db, slide_times, CELL, cells)
    # A local day lies in two UTC days, so a cell may hold rows that were not derived again.
    new = {key: values for key, values in old.items() if (key[3], key[2]) not in days} | placed.slide_times
    return replace_slide_times(db, cache, old, new)


def replace_slide_times(db: Connection, cache: CourseCache, old: Rows, new: Rows) -> set[Row]:
    """`old` and `new` hold whole cells. Returns the cells whose totals changed."""
    cells = {key[:3] for key in write_differences(db, slide_times, old, new)}
    before = stored(db, topic_times, CELL, cells)
    after = {key: (0, *values[1:]) for key, values in before.items()} | _shared_out(cache, new, cells)
    return {key[:3] for key in write_differences(db, topic_times, before, after)}


def announce(db: Connection, due_us: Mapping[Row, int]) -> None:
    """Have statements made for these cells when they are due. Call it last: it holds a shared counter."""
    if not due_us:
        return
    sooner = (
        "(learner, course, day) DO UPDATE SET due_us = excluded.due_us WHERE excluded.due_us < pending.due_us"
    )
    bulk.insert(
        db, pending, [(who, course, day, due) for (course, day, who), due in due_us.items()], conflict=sooner
    )
    change = advance(db, SharedCounter.CHANGE)
    bulk.upsert(db, changes, [(*cell, change) for cell in due_us])


def stored(db: Connection, table: Table, by: str, keys: Collection[Row]) -> Rows:
    width = len(table.primary_key)
    return {row[:width]: row[width:] for row in bulk.select(db, table, by, keys)}


def write_differences(db: Connection, table: Table, old: Rows, new: Rows) -> list[Row]:
    """Returns the keys that were deleted or written."""
    gone = [key for key in old if key not in new]
    bulk.delete(db, table, " ".join(table.primary_key.columns.keys()), gone)
    written = [key for key, values in new.items() if values != old.get(key)] if old else list(new)
    bulk.upsert(db, table, [key + new[key] for key in written])
    return gone + written


def _shared_out(cache: CourseCache, slides: Rows, cells: set[Row]) -> dict[Row, Row]:
    """For each series: its time, the end of its last reading, and the version which that counted under."""
    totals: dict[Row, Row] = {}
    for (course, day, learner, _, deck, slide, in_class, version), (time_us, _, end_us) in slides.items():
        if (course, day, learner) not in cells:
            continue
        for topic, part in share(time_us, cache.edition(deck, version).weights.get(slide, ())):
            key = (course, day, learner, topic, in_class)
            earlier = totals.get(key)
            if earlier is None:
                totals[key] = (part, end_us, version)
            elif earlier[1] < end_us:
                totals[key] = (earlier[0] + part, end_us, version)
            else:
                totals[key] = (earlier[0] + part, earlier[1], earlier[2])
    return totals
