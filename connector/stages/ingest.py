"""Ingest: a batch of outcomes and the source's position are stored in one transaction."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from lector.adapters.records import MaterialChanged, Outcome, Rejected, Void
from lector.connector.store import bulk, days, event_log, names
from lector.connector.store.database import Store
from lector.connector.store.feeds import Position, save_position
from lector.connector.store.schema.events import rejects
from lector.connector.store.state import Counter, advance, counter, now_us
from lector.scoring.reading.events import CLOSE, DAY, OTHER, Event


@dataclass(frozen=True, slots=True)
class Tally:
    """How many outcomes of each kind came, repeats included."""

    reading: int = 0
    other: int = 0
    voids: int = 0
    rejected: int = 0
    too_old: int = 0

    def __add__(self, more: "Tally") -> "Tally":
        return replace(self, **{name: getattr(self, name) + getattr(more, name) for name in self.__slots__})


def ingest(store: Store, outcomes: Sequence[Outcome], position: Position) -> Tally:
    """When this returns, the batch is durable. Storing it again changes nothing."""
    arrived = [outcome for outcome in outcomes if type(outcome) is Event]
    rest = [outcome for outcome in outcomes if type(outcome) is not Event]
    voids = {outcome.target for outcome in rest if isinstance(outcome, Void)}
    rejected = [outcome for outcome in rest if isinstance(outcome, Rejected)]
    with store.write() as db:
        sealed = counter(db, Counter.SEALED_BEFORE) * DAY
        events = [event for event in arrived if event.time_us >= sealed] if sealed else arrived
        _store_events(db, events, voids)
        _store_rejects(db, rejected)
        if len(events) < len(arrived):
            advance(db, Counter.TOO_OLD, len(arrived) - len(events))
        if any(isinstance(outcome, MaterialChanged) for outcome in rest):
            advance(db, Counter.MATERIALS_CHANGED)
        save_position(db, position, max([event.time_us for event in events], default=None))
    other = sum([event.operation == OTHER for event in events])
    return Tally(len(events) - other, other, len(voids), len(rejected), len(arrived) - len(events))


def _store_events(db: Connection, events: Sequence[Event], voids: set[bytes]) -> None:
    learners = names.learner_numbers(db, {event.learner for event in events})
    materials = names.material_numbers(db, {event.material for event in events if event.material})
    rows = [
        (
            event.time_us // DAY,
            learners[event.learner],
            event.time_us,
            event.id or names.digest(event),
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


def _store_rejects(db: Connection, rejected: Iterable[Rejected]) -> None:
    now = now_us()
    rows = sorted(
        (names.digest((reject.source, reject.record)), now, reject.source, reject.reason, reject.record)
        for reject in rejected
    )
    bulk.insert(db, rejects, rows, columns="digest received_us source reason record", conflict="DO NOTHING")
