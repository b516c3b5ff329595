"""Deletes what is older than its retention period, by the confirmed time."""

from collections.abc import Iterator
from typing import Literal

from sqlalchemy import Connection, delete, exists, func, select, update

from lector.connector.admin.activity_retention import finalise_actions, purge_activity, purge_unused
from lector.connector.config.settings import Settings
from lector.connector.store.checkpoints import in_backlog
from lector.connector.store.confirmed_time import confirm_clock
from lector.connector.store.database import Store
from lector.connector.store.dirty_days import event_days
from lector.connector.store.file_views import finalise_views
from lector.connector.store.locks import job_lock
from lector.connector.store.schema.analytics import contacts
from lector.connector.store.schema.annotations import annotations, markers
from lector.connector.store.schema.events import dirty, events, feeds, rejects, set_aside
from lector.connector.store.schema.outbox import deliveries, refusals, sinks, statements
from lector.connector.store.schema.reader import downloads, last_slides
from lector.connector.store.shared_state import SharedCounter, SharedValue, advance, counter, shared_value
from lector.scoring.reading.events import DAY

Purged = tuple[Literal["events", "rejects", "statements", "annotations", "activity", "contacts"], int]
_BATCH = 5000


def purge(store: Store, settings: Settings) -> Iterator[Purged]:
    """Delete expired data, in one worker at a time. Yields how much went after each transaction."""
    periods, now = settings.retention, confirm_clock(store)
    with job_lock(store, "retention") as locked:
        if locked:
            yield from (("activity", n) for n in purge_unused(store, now // DAY - periods.unused_days))
        if locked and periods.activity_days:
            yield from (("activity", n) for n in purge_activity(store, now // DAY - periods.activity_days))
        if locked and periods.events_days:
            yield from _purge_events(
                store, _advance_watermark(store, settings, now // DAY - periods.events_days)
            )
            _purge_reader(store, now // DAY - periods.events_days)
        if locked and periods.rejects_days:
            with store.write() as db:
                old = rejects.c.received_us < now - periods.rejects_days * DAY
                gone = db.execute(delete(rejects).where(old)).rowcount
            yield "rejects", gone
        if locked and periods.statements_days:
            yield from _purge_bodies(store, now - periods.statements_days * DAY)
        if locked and periods.annotations_days:
            yield "annotations", _purge_annotations(store, now - periods.annotations_days * DAY)
        if locked and periods.contacts_days:
            with store.write() as db:
                old = contacts.c.made_us < now - periods.contacts_days * DAY
                gone = db.execute(delete(contacts).where(old)).rowcount
            yield "contacts", gone


def _advance_watermark(store: Store, settings: Settings, last_day: int) -> int:
    """Finalise the days up to `last_day`, as far as they are complete, and return the last finalised day."""
    with store.write(exclusive=True) as db:
        final = counter(db, SharedCounter.RETENTION_WATERMARK) - 1
        last_day = min([last_day, *_limits(db, settings)])
        # A store without such old events may be about to get them, from a first backfill.
        if last_day > final and any(day < last_day for day in event_days(db)):
            return advance(db, SharedCounter.RETENTION_WATERMARK, last_day - final) - 1
        return final


def _limits(db: Connection, settings: Settings) -> Iterator[int]:
    """Yield days after which nothing may be finalised yet. An event also changes the day before its own."""
    if shared_value(db, SharedValue.PUBLISHING_PAUSED) or in_backlog(db):
        yield -1
    if (first_dirty := db.scalar(select(func.min(dirty.c.utc_day)))) is not None:
        yield first_dirty - 2
    for feed, source in (("kafka", settings.kafka.servers), ("lrs-source", settings.lrs_source.url)):
        if source:
            yield (db.scalar(select(feeds.c.caught_up_us).filter_by(name=feed)) or 0) // DAY - 2


def _purge_events(store: Store, last_final: int) -> Iterator[Purged]:
    """Delete finalised days' events. The last such day keeps them, for reading that passes its midnight."""
    with store.read() as db:
        days = [day for day in event_days(db) if day < last_final]
    for day in days:
        with store.write() as db:
            finalise_views(db, day)
            db.execute(delete(markers).where(markers.c.time_us < (day + 1) * DAY))
            db.execute(delete(set_aside).filter_by(utc_day=day))
            counted = finalise_actions(db, day)
            gone = db.execute(delete(events).filter_by(utc_day=day)).rowcount
        yield "events", gone
        if counted:
            yield "activity", counted


def _purge_annotations(store: Store, before_us: int) -> int:
    with store.write() as db:
        times = (annotations.c.changed_us, markers.c.time_us)
        return sum(db.execute(delete(time.table).where(time < before_us)).rowcount for time in times)


def _purge_reader(store: Store, before_day: int) -> None:
    with store.write() as db:
        db.execute(delete(last_slides).where(last_slides.c.time_us < before_day * DAY))
        db.execute(delete(downloads).where(downloads.c.utc_day < before_day))


def _purge_bodies(store: Store, before_us: int) -> Iterator[Purged]:
    """Delete the bodies of old statements that every sink has."""
    sent = statements.c.body.is_not(None) & (statements.c.made_us < before_us)
    for table in (deliveries, refusals):
        # Naming the sinks lets the table's key serve.
        waits = table.c.sink.in_(select(sinks.c.name)) & (table.c.statement == statements.c.id)
        sent &= ~exists().where(waits)
    after = 0
    while True:
        with store.read() as db:
            query = select(statements.c.id).where(statements.c.id > after, sent).order_by(statements.c.id)
            numbers = db.scalars(query.limit(_BATCH)).all()
        if not numbers:
            return
        with store.write() as db:
            change = update(statements).where(statements.c.id.in_(numbers), sent).values(body=None)
            gone = db.execute(change).rowcount
        yield "statements", gone
        after = numbers[-1]
