"""The entry point of the ingest stage."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from lector.adapters.parsed_records import (
    DifficultMarker,
    FileView,
    MaterialChanged,
    OtherEvent,
    ParsedRecord,
    Rejected,
    Void,
)
from lector.connector.store import bulk, surrogate_ids, tombstones
from lector.connector.store.actions import save_actions
from lector.connector.store.checkpoints import Checkpoint, save_checkpoint
from lector.connector.store.database import Store, is_postgres, now_us
from lector.connector.store.dirty_days import mark_dirty
from lector.connector.store.events import save_events
from lector.connector.store.file_views import save_views
from lector.connector.store.markers import save_markers
from lector.connector.store.rows import EventRow, LearnerDay, Row
from lector.connector.store.schema.events import rejects
from lector.connector.store.shared_state import SharedCounter, advance, counter
from lector.connector.store.spellings import save_spellings
from lector.scoring.reading.events import CLOSE, DAY, OTHER, TERMINATE, Event

BATCH = 20_000
_BATCH_REJECTED_BYTES = 16 * 2**20
_PLAIN = (Event, OtherEvent)
_Detailed = FileView | DifficultMarker
"""Events with a detail that is stored in a table of its own."""


@dataclass(frozen=True, slots=True)
class IngestCounts:
    """How many records of each kind came, repeats included."""

    reading: int = 0
    other: int = 0
    voids: int = 0
    rejected: int = 0
    too_old: int = 0
    forgotten: int = 0

    def __add__(self, more: "IngestCounts") -> "IngestCounts":
        return replace(self, **{name: getattr(self, name) + getattr(more, name) for name in self.__slots__})


class _RejectRow(Row, frozen=True):
    digest: bytes
    received_us: int
    source: str
    reason: str
    record: bytes
    fallback_us: int | None


def ingest(store: Store, records: Sequence[ParsedRecord], checkpoint: Checkpoint) -> IngestCounts:
    """Store a batch and its source's checkpoint durably, in one transaction. Repeating it changes nothing."""
    with store.write() as db:
        events, counts = store_records(db, records)
        save_checkpoint(db, checkpoint, max([event.time_us for event in events], default=None))
    return counts


def store_records(db: Connection, records: Sequence[ParsedRecord]) -> tuple[Sequence[Event], IngestCounts]:
    """Store a batch in the caller's transaction. Returns the events that were kept, repeats included."""
    arrived = [record for record in records if isinstance(record, Event)]
    rest = [record for record in records if type(record) not in _PLAIN]
    detailed = [record for record in rest if isinstance(record, _Detailed)]
    voids = {record.target for record in rest if isinstance(record, Void)}
    notices = [record for record in rest if isinstance(record, MaterialChanged)]
    not_reading = voids | {notice.id for notice in notices if notice.id}
    rejected = [record for record in rest if isinstance(record, Rejected)]
    watermark_us = counter(db, SharedCounter.RETENTION_WATERMARK) * DAY
    timely = [event for event in arrived if event.time_us >= watermark_us] if watermark_us else arrived
    events = _store_events(db, timely, [one for one in detailed if one.time_us >= watermark_us], not_reading)
    kept = tombstones.without_erased(db, rejected)
    _store_rejects(db, kept)
    if too_old := len(arrived) - len(timely):
        advance(db, SharedCounter.TOO_OLD, too_old)
    if notices:
        advance(db, SharedCounter.MATERIALS_CHANGED)
    other = sum([event.operation == OTHER for event in events])
    forgotten = len(timely) - len(events) + len(rejected) - len(kept)
    counts = IngestCounts(len(events) - other, other, len(voids), len(kept), too_old, forgotten)
    return events, counts


def batches(records: Iterable[ParsedRecord]) -> Iterator[list[ParsedRecord]]:
    """Group records into batches that are large, but bounded in memory."""
    batch: list[ParsedRecord] = []
    rejected_bytes = 0
    for record in records:
        batch.append(record)
        if type(record) is Rejected:
            rejected_bytes += len(record.record)
        if len(batch) == BATCH or rejected_bytes > _BATCH_REJECTED_BYTES:
            yield batch
            batch, rejected_bytes = [], 0
    if batch:
        yield batch


def _store_events(
    db: Connection, events: Sequence[Event], detailed: Sequence[_Detailed], voids: set[bytes]
) -> Sequence[Event]:
    """Store events and voids, and return the events kept. Events of erased learners are dropped."""
    views = [one for one in detailed if isinstance(one, FileView)]
    keys = {event.learner for event in events}
    learners = surrogate_ids.learner_numbers(db, keys)
    if len(learners) < len(keys):
        events = [event for event in events if event.learner in learners]
    others = [event for event in events if event.operation == OTHER]
    # A file view is an action, and has an event too, beside which its file is stored.
    stored = [
        event.event if isinstance(event, (FileView, DifficultMarker)) else event
        for event in events
        if event.operation != OTHER or type(event) is FileView
    ]
    named = {event.material for event in stored if event.material} | {view.file for view in views}
    materials = surrogate_ids.material_numbers(db, named)
    rows = [
        EventRow(
            event.time_us // DAY,
            learners[event.learner],
            event.time_us,
            surrogate_ids.event_id(event),
            event.operation,
            materials[event.material] if event.material else None,
            event.left,
            event.shown,
            event.duration_us,
        )
        for event in stored
    ]
    closed = {LearnerDay(row.learner, row.utc_day) for row in rows if row.operation in (CLOSE, TERMINATE)}
    mark_dirty(db, save_events(db, rows, voids) | save_actions(db, others, learners, voids), closed)
    save_spellings(db, events, learners)
    save_views(db, views, learners, materials)
    save_markers(db, [one for one in detailed if isinstance(one, DifficultMarker)], learners, materials)
    return events


def _store_rejects(db: Connection, rejected: Iterable[Rejected]) -> None:
    now = now_us(db)
    by_digest = {surrogate_ids.digest((reject.source, reject.record)): reject for reject in rejected}
    rows = [
        _RejectRow(digest, now, one.source, one.reason.replace("\0", ""), one.record, one.fallback_us)
        for digest, one in by_digest.items()
    ]
    # On PostgreSQL in key order, as `locks` explains.
    bulk.insert(db, rejects, sorted(rows) if is_postgres(db) else rows, skip_existing=True)
