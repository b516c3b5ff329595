"""Counters and single values that all workers share. Their names are stored."""

from enum import StrEnum

from sqlalchemy import Connection, delete

from lector.connector.store import bulk
from lector.connector.store.database import insert_into, upsert
from lector.connector.store.schema.base import counters, facts


class SharedCounter(StrEnum):
    CACHE_EPOCH = "generation"
    """Rises whenever something changes that workers keep in memory."""
    CHANGE = "change"
    """Numbers the commits that changed totals, for the API's cursor."""
    RETENTION_WATERMARK = "sealed_before"
    """UTC days before this one are finalised: their events are gone and their totals final."""
    ACTIVITY_WATERMARK = "activity_from"
    """Activity, hand-ins and marks from before this UTC day have been deleted, and are not stored again."""
    CONFIRMED_TIME = "confirmed_us"
    """The last time by the clock that was plausible."""
    TOO_OLD = "too_old"
    MATERIALS_CHANGED = "materials_changed"
    """Rises when a refresh is wanted before its time."""


class SharedValue(StrEnum):
    PUBLISHING_PAUSED = "hold"
    """Why no statement may be built or sent."""
    ACTIVITY_OFF = "activity_off"
    """Why activity, hand-ins and marks are not kept."""
    HOME_PAGES = "home_pages"
    BY_USERNAME = "by_username"
    """Set where learners go by their user names and not by their ids."""
    SECRET = "secret"
    SOURCE_PROBLEMS = "source_problems"
    """Why the last refresh may have missed courses, as a JSON list."""
    FILE_WARNINGS = "file_warnings"
    """What was doubtful about the logs that were read, as a JSON list."""


def counter(db: Connection, name: SharedCounter) -> int:
    return int(bulk.lookup(db, counters.c.name, [name.value], counters.c.value).get(name.value, 0))


def advance(db: Connection, name: SharedCounter, by: int = 1) -> int:
    """Add to a counter, which stays locked until the transaction ends."""
    change = insert_into(db, counters).values(name=name.value, value=by)
    added = {counters.c.value: counters.c.value + by}
    change = change.on_conflict_do_update(index_elements=[counters.c.name], set_=added)
    return int(db.execute(change.returning(counters.c.value)).scalar_one())


def shared_value(db: Connection, name: SharedValue) -> str | None:
    return bulk.lookup(db, facts.c.name, [name.value], facts.c.value).get(name.value)


def set_shared_value(db: Connection, name: SharedValue, value: str | None) -> None:
    if value is None:
        db.execute(delete(facts).where(facts.c.name == name.value))
    else:
        upsert(db, facts, name=name.value, value=value)
