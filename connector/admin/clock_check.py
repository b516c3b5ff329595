"""Confirms the clock, and corrects what was stored while it was ahead."""

from datetime import datetime

from sqlalchemy import Connection, delete, exists, func, select, update

from lector.connector.config.settings import Settings
from lector.connector.store.confirmed_time import LONGEST_STEP_US, confirm_clock
from lector.connector.store.database import Store, insert_if_absent, now_us, upsert
from lector.connector.store.queries.status import clock_jumped_from
from lector.connector.store.schema.activity import arrivals
from lector.connector.store.schema.base import counters
from lector.connector.store.schema.courses import origins
from lector.connector.store.schema.events import dirty, feeds, workers
from lector.connector.store.schema.times import pending, readings
from lector.connector.store.shared_state import SharedCounter, counter
from lector.scoring.reading.events import DAY, SECOND


def check_clock(store: Store, settings: Settings) -> None:
    """Confirm the clock. Work that a wrong clock has put off until the far future is due now."""
    confirm_clock(store)
    wait_us = round(settings.statements.longest_wait_s * SECOND)
    with store.write() as db:
        now = now_us(db)
        for time in (
            dirty.c.since_us,
            pending.c.due_us,
            origins.c.seen_us,
            workers.c.seen_us,
            feeds.c.newest_us,
        ):
            db.execute(
                update(time.table).where(time > now + LONGEST_STEP_US + wait_us).values({time: now - wait_us})
            )
        _reopen_coming_days(db, now // DAY)
        _restart_waiting_periods(db, now // DAY)


def retention_waits_since(db: Connection, settings: Settings) -> datetime | None:
    """Return the confirmed time if the clock has jumped ahead of it, and there is something to delete."""
    deletes = settings.retention.is_set or db.scalar(select(exists().select_from(arrivals)))
    return clock_jumped_from(db) if deletes else None


def _reopen_coming_days(db: Connection, today: int) -> None:
    """If days that have not ended are finalised, take events again from the last day with reading on."""
    watermark = counter(db, SharedCounter.RETENTION_WATERMARK)
    if watermark > today:
        last = db.scalar(select(func.max(readings.c.utc_day)).where(readings.c.utc_day < watermark)) or 0
        upsert(db, counters, name=SharedCounter.RETENTION_WATERMARK.value, value=last + 1)
    if counter(db, SharedCounter.ACTIVITY_WATERMARK) > today:
        upsert(db, counters, name=SharedCounter.ACTIVITY_WATERMARK.value, value=0)


def _restart_waiting_periods(db: Connection, today: int) -> None:
    """Statements that seem to come in the future have come today."""
    early = delete(arrivals).where(arrivals.c.came_day > today + 1).returning(arrivals.c.utc_day)
    for day in sorted(set(db.scalars(early))):
        insert_if_absent(db, arrivals, utc_day=day, came_day=today)
