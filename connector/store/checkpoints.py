"""How far each source has been read, and whether a backlog is being consumed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlalchemy import Connection, delete, func, select

from lector.connector.store import bulk
from lector.connector.store.database import now_us
from lector.connector.store.schema.events import feeds, offsets, workers
from lector.scoring.reading.events import SECOND

BACKLOG = 5000
"""A worker with this many records still to read is consuming a backlog."""
_GONE_AFTER_US = 30 * SECOND


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """Where a source stands after a batch. It is stored in the batch's own transaction."""

    feed: str
    offsets: Mapping[tuple[str, int], int] = field(default_factory=dict)
    cursor: str | None = None
    worker: str | None = None
    """Who reads it, for a live source. A file has no worker, and says nothing about being up to date."""
    lag: int = 0


def save_checkpoint(db: Connection, position: Checkpoint, newest_us: int | None) -> None:
    now = now_us(db)
    # A worker that has lost its partitions without knowing it must not move an offset back.
    forward = '(topic, part) DO UPDATE SET "next" = excluded."next" WHERE excluded."next" > offsets."next"'
    bulk.insert(db, offsets, sorted((*at, to) for at, to in position.offsets.items()), conflict=forward)
    if position.worker:
        bulk.upsert(db, workers, [(position.worker, now, position.lag)])
    caught_up = now if position.worker and not in_backlog(db) else None
    merge = """(name) DO UPDATE SET "cursor" = coalesce(excluded."cursor", feeds."cursor"),
        polled_us = excluded.polled_us, caught_up_us = coalesce(excluded.caught_up_us, feeds.caught_up_us),
        newest_us = CASE WHEN excluded.newest_us > feeds.newest_us OR feeds.newest_us IS NULL
            THEN excluded.newest_us ELSE feeds.newest_us END"""
    bulk.insert(db, feeds, [(position.feed, position.cursor, now, caught_up, newest_us)], conflict=merge)


def stored_offsets(db: Connection) -> dict[tuple[str, int], int]:
    return {(topic, partition): offset for topic, partition, offset in db.execute(select(offsets))}


def move_offset(db: Connection, topic: str, partition: int, offset: int) -> None:
    bulk.upsert(db, offsets, [(topic, partition, offset)])


def stored_cursor(db: Connection, feed: str) -> str | None:
    return db.scalars(select(feeds.c.cursor).where(feeds.c.name == feed)).first()


def lags(db: Connection) -> list[int]:
    """The records that each living worker has still to read."""
    return list(db.scalars(select(workers.c.lag).where(workers.c.seen_us > now_us(db) - _GONE_AFTER_US)))


def in_backlog(db: Connection) -> bool:
    return max(lags(db), default=0) >= BACKLOG


def sign_off(db: Connection, worker: str) -> None:
    gone = workers.c.seen_us < now_us(db) - _GONE_AFTER_US
    db.execute(delete(workers).where((workers.c.name == worker) | gone))


def newest_event_us(db: Connection) -> int | None:
    return db.scalars(select(func.max(feeds.c.newest_us))).first()
