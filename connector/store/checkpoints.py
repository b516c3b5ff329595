"""Records how far each event source has been read, and whether a backlog is being consumed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlalchemy import Connection, case, delete, func, select

from lector.connector.store import bulk
from lector.connector.store.database import insert_into, now_us, upsert
from lector.connector.store.rows import Row
from lector.connector.store.schema.events import feeds, offsets, workers
from lector.scoring.reading.events import SECOND

BACKLOG = 5000
"""A worker with this many records still to read is consuming a backlog."""
_GONE_AFTER_US = 30 * SECOND
_NOTED_EVERY_US = 10 * SECOND
_FORWARD = bulk.excluded(offsets.c.next) > offsets.c.next


class _Offset(Row, frozen=True):
    topic: str
    part: int
    next: int


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """How far an event source has been read after a batch. It is stored in the batch's own transaction."""

    source: str
    offsets: Mapping[tuple[str, int], int] = field(default_factory=dict)
    cursor: str | None = None
    worker: str | None = None
    """Who reads it, for a live source. A file has no worker, and says nothing about being up to date."""
    lag: int = 0


def save_checkpoint(db: Connection, checkpoint: Checkpoint, newest_us: int | None) -> None:
    now = now_us(db)
    # A worker that has lost its partitions without knowing it must not move an offset back.
    reached = sorted(_Offset(*partition, offset) for partition, offset in checkpoint.offsets.items())
    bulk.upsert(db, offsets, reached, where=_FORWARD)
    if checkpoint.worker:
        upsert(db, workers, name=checkpoint.worker, seen_us=now, lag=checkpoint.lag)
    caught_up = now if checkpoint.worker and not in_backlog(db) else None
    change = insert_into(db, feeds).values(
        name=checkpoint.source,
        cursor=checkpoint.cursor,
        polled_us=now,
        caught_up_us=caught_up,
        newest_us=newest_us,
    )
    new, old = change.excluded, feeds.c
    merged = {
        old.cursor: func.coalesce(new.cursor, old.cursor),
        old.polled_us: new.polled_us,
        old.caught_up_us: func.coalesce(new.caught_up_us, old.caught_up_us),
        old.newest_us: case(
            (new.newest_us > old.newest_us, new.newest_us), else_=func.coalesce(old.newest_us, new.newest_us)
        ),
    }
    db.execute(change.on_conflict_do_update(index_elements=[old.name], set_=merged))


def note_activity(db: Connection, source: str, newest_us: int) -> None:
    """Record, to within a few seconds, that a source without a checkpoint has brought events.

    Its row is seldom written, because every writer of that row waits for the one before to commit.
    """
    noted_us = bulk.lookup(db, feeds.c.name, [source], feeds.c.newest_us).get(source)
    if noted_us is None or newest_us > noted_us + _NOTED_EVERY_US:
        save_checkpoint(db, Checkpoint(source), newest_us)


def stored_offsets(db: Connection) -> dict[tuple[str, int], int]:
    return {(topic, partition): offset for topic, partition, offset in db.execute(select(offsets))}


def move_offset(db: Connection, topic: str, partition: int, offset: int) -> None:
    upsert(db, offsets, topic=topic, part=partition, next=offset)


def stored_cursor(db: Connection, source: str) -> str | None:
    return db.scalars(select(feeds.c.cursor).where(feeds.c.name == source)).first()


def living_workers(db: Connection) -> dict[str, int]:
    """Return the records that each living worker has still to read, by its name and source."""
    query = select(workers.c.name, workers.c.lag).where(workers.c.seen_us > now_us(db) - _GONE_AFTER_US)
    return dict(db.execute(query).all())


def in_backlog(db: Connection) -> bool:
    return max(living_workers(db).values(), default=0) >= BACKLOG


def sign_off(db: Connection, worker: str) -> None:
    gone = workers.c.seen_us < now_us(db) - _GONE_AFTER_US
    db.execute(delete(workers).where((workers.c.name == worker) | gone))


def newest_event_us(db: Connection) -> int | None:
    return db.scalars(select(func.max(feeds.c.newest_us))).first()
