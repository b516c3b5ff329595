"""Ingest: a batch of outcomes and the source's position are stored in one transaction."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from lector.adapters.parsed_records import MaterialChanged, ParsedRecord, Rejected, Void
from lector.connector.store import bulk, days, surrogate_ids, tombstones
from lector.connector.store import events as event_log
from lector.connector.store.checkpoints import Checkpoint, save_checkpoint
from lector.connector.store.database import Store, is_postgres, now_us
from lector.connector.store.schema.events import rejects
from lector.connector.store.shared_state import SharedCounter, advance, counter
from lector.scoring.reading.events import CLOSE, DAY, OTHER, Event

BATCH = 20_000
_BATCH_REJECTED_BYTES = 16 * 2**20


@dataclass(frozen=True, slots=True)
class IngestCounts:
    """How many outcomes of each kind came, repeats included."""

    reading: int = 0
    other: int = 0
    voids: int = 0
    rejected: int = 0
    too_old: int = 0
    forgotten: int = 0

    def __add__(self, more: "IngestCounts") -> "IngestCounts":
        return replace(self, **{name: getattr(self, name) + getattr(more, name) for name in self.__slots__})


def ingest(store: Store, outcomes: Sequence[ParsedRecord], position: Checkpoint) -> IngestCounts:
    """When this returns, the batch is durable. Storing it again changes nothing."""
    arrived = [outcome for outcome in outcomes if type(outcome) is Event]
    rest = [outcome for outcome in outcomes if type(outcome) is not Event]
    voids = {outcome.target for outcome in rest if isinstance(outcome, Void)}
    rejected = [outcome for outcome in rest if isinstance(outcome, Rejected)]
    with store.write() as db:
        sealed = counter(db, SharedCounter.RETENTION_WATERMARK) * DAY
        timely = [event for event in arrived if event.time_us >= sealed] if sealed else arrived
        events = _store_events(db, timely, voids)
        kept = tombstones.of_others(db, rejected)
        _store_rejects(db, kept)
        if too_old := len(arrived) - len(timely):
            advance(db, SharedCounter.TOO_OLD, too_old)
        if any(isinstance(outcome, MaterialChanged) for outcome in rest):
            advance(db, SharedCounter.MATERIALS_CHANGED)
        save_checkpoint(db, position, max([event.time_us for event in events], default=None))
    other = sum([event.operation == OTHER for event in events])
    forgotten = len(timely) - len(events) + len(rejected) - len(kept)
    return IngestCounts(len(events) - other, other, len(voids), len(kept), too_old, forgotten)


def batches(outcomes: Iterable[ParsedRecord]) -> Iterator[list[ParsedRecord]]:
    """Batches that are large, and yet bounded in memory."""
    batch: list[ParsedRecord] = []
    rejected_bytes = 0
    for outcome in outcomes:
        batch.append(outcome)
        if type(outcome) is Rejected:
            rejected_bytes += len(outcome.record)
        if len(batch) == BATCH or rejected_bytes > _BATCH_REJECTED_BYTES:
            yield batch
            batch, rejected_bytes = [], 0
    if batch:
        yield batch


def _store_events(db: Connection, events: Sequence[Event], voids: set[bytes]) -> Sequence[Event]:
    """Returns those that are no erased learner's."""
    keys = {event.learner for event in events}
    learners = surrogate_ids.learner_numbers(db, keys)
    if len(learners) < len(keys):
        events = [event for event in events if event.learner in learners]
    materials = surrogate_ids.material_numbers(db, {event.material for event in events if event.material})
    rows = [
        (
            event.time_us // DAY,
            learners[event.learner],
            event.time_us,
            event.id or surrogate_ids.digest(event),
            event.operation,
            materials[event.material] if event.material else None,
            event.left,
            event.shown,
            event.duration_us,
            0,
        )
        for event in events
    ]
    closed = {(learners[event.learner], event.time_us // DAY) for event in events if event.operation == CLOSE}
    days.mark(db, event_log.record(db, rows, voids), closed)
    return events


def _store_rejects(db: Connection, rejected: Iterable[Rejected]) -> None:
    now = now_us(db)
    by_digest = {surrogate_ids.digest((reject.source, reject.record)): reject for reject in rejected}
    rows = [
        (digest, now, reject.source, reject.reason.replace("\0", ""), reject.record, reject.fallback_us)
        for digest, reject in by_digest.items()
    ]
    if is_postgres(db):
        rows.sort()  # Two workers must take the same keys in the same order.
    columns = "digest received_us source reason record fallback_us"
    bulk.insert(db, rejects, rows, columns=columns, conflict="DO NOTHING")
