"""Counters and facts that all workers share."""

from enum import StrEnum

from sqlalchemy import Connection, delete, select

from lector.connector.store import bulk
from lector.connector.store.schema.shared import counters, facts


class SharedCounter(StrEnum):
    CACHE_EPOCH = "generation"
    """Rises whenever something changes that workers keep in memory."""
    CHANGE = "change"
    RETENTION_WATERMARK = "sealed_before"
    """UTC days before this one are closed: their events are gone and their totals final."""
    TOO_OLD = "too_old"
    MATERIALS_CHANGED = "materials_changed"
    """Rises when a refresh is wanted before its time."""


class SharedValue(StrEnum):
    PUBLISHING_PAUSED = "hold"
    """Why no statement may be made or sent."""
    HOME_PAGES = "home_pages"
    SECRET = "secret"


def counter(db: Connection, name: SharedCounter) -> int:
    return db.scalar(select(counters.c.value).where(counters.c.name == name.value)) or 0


def advance(db: Connection, name: SharedCounter, by: int = 1) -> int:
    """Add to a counter, which stays locked until the transaction ends."""
    conflict = "(name) DO UPDATE SET value = counters.value + excluded.value"
    bulk.insert(db, counters, [(name.value, by)], conflict=conflict)
    return counter(db, name)


def shared_value(db: Connection, name: SharedValue) -> str | None:
    return db.scalars(select(facts.c.value).where(facts.c.name == name.value)).first()


def set_shared_value(db: Connection, name: SharedValue, value: str | None) -> None:
    if value is None:
        db.execute(delete(facts).where(facts.c.name == name.value))
    else:
        bulk.upsert(db, facts, [(name.value, value)])
