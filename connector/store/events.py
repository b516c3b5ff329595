"""Stores each statement's event once. Whatever the order of arrival, the same rows remain."""

from collections.abc import Collection, Sequence
from operator import attrgetter

import msgspec
from sqlalchemy import Connection, select

from lector.connector.store import bulk
from lector.connector.store.database import is_postgres, now_us
from lector.connector.store.rows import EventRow, LearnerDay, Row
from lector.connector.store.schema.activity import actions
from lector.connector.store.schema.events import events, materials
from lector.connector.store.surrogate_ids import learner_keys, materials_by_number
from lector.scoring.reading.events import DAY, OPEN, OTHER, READ, READ_AS_TURN

MOST_EVENTS_A_DAY = 10_000
"""A UTC day on which one identifier has more reading events is set aside: none of its events counts."""
IS_READING = (events.c.voided == 0) & (events.c.operation != OTHER)
_NOBODY = 0
_IS_READ = events.c.operation == READ
_MISREAD = (READ_AS_TURN, OTHER)
"""What earlier releases made of some statements. Today's event for the same statement replaces theirs."""


class TimeSpan(Row, frozen=True):
    """Part of a learner-day. The end is exclusive."""

    utc_day: int
    learner: int
    from_us: int
    to_us: int


def save_events(db: Connection, rows: list[EventRow], voids: Collection[bytes]) -> set[LearnerDay]:
    """Store events and voids, and return the learner-days that may have changed."""
    now = now_us(db)
    # A void writes its target's row, so that the unique id decides a race between the two.
    rows = rows + [EventRow(now // DAY, _NOBODY, now, target, OTHER, voided=1) for target in voids]
    # PostgreSQL needs the order of `locks`. SQLite has one writer, and is quicker in the table's order.
    rows.sort(key=attrgetter("id") if is_postgres(db) else attrgetter("utc_day", "learner"))
    if bulk.insert_mostly_new(db, events, rows) < len(rows):
        rows += _resolve_conflicts(db, rows)
    days = {LearnerDay(row.learner, row.utc_day) for row in rows if row.learner != _NOBODY}
    # Derive cannot find the start of a reported stay whose row was replaced.
    return days | {
        LearnerDay(row.learner, row.utc_day - 1)
        for row in rows
        if row.operation == READ and row.time_us % DAY < (row.duration_us or 0)
    }


def days_with_events(db: Connection, spans: Collection[TimeSpan]) -> set[LearnerDay]:
    """Return the learner-days that have an event or an action within one of these spans."""
    return {
        day
        for table in (events, actions)
        for day in bulk.select(db, table, spans, LearnerDay, span=table.c.time_us, limit=1)
    }


def days_with_stays(db: Connection, spans: Collection[TimeSpan]) -> set[LearnerDay]:
    """Return the learner-days that have a reported stay which ends within one of these spans."""
    return set(bulk.select(db, events, spans, LearnerDay, span=events.c.time_us, where=_IS_READ, limit=1))


def opening_times(db: Connection, learner: int, material: str, from_us: int, to_us: int) -> Sequence[int]:
    """Return when an identifier opened the material with this id, between two times inclusive."""
    days = events.c.utc_day.in_(range(from_us // DAY, to_us // DAY + 1))
    query = select(events.c.time_us).filter_by(learner=learner, operation=OPEN)
    query = query.join(materials, materials.c.id == events.c.material).where(materials.c.iri == material)
    return db.scalars(query.where(days, events.c.time_us.between(from_us, to_us))).all()


def _resolve_conflicts(db: Connection, rows: Sequence[EventRow]) -> list[EventRow]:
    """Decide between rows with one id: a void wins, and else the earlier time. Returns the replaced rows."""
    stored = _stored(db, {row.id for row in rows})
    contested = [row for row in rows if row != stored.get(row.id, row)]
    stored = _stored(db, {row.id for row in contested}, lock=True)
    rivals = [*stored.values(), *contested]
    learners = learner_keys(db, {row.learner for row in rivals})
    named = materials_by_number(db, {row.material for row in rivals if row.material})

    def rank(row: EventRow) -> tuple[int, bool, bool, bytes]:
        """Order equal times by content, never by the surrogate ids that arrival gave out."""
        details = (row.page_left, row.page_shown, row.duration_us)
        content = (learners.get(row.learner), named.get(row.material or 0), row.operation, details)
        return row.time_us, row.operation in _MISREAD, row.material is None, msgspec.json.encode(content)

    winners = dict(stored)
    for row in contested:
        current = winners.get(row.id, row)
        if row.voided:
            winners[row.id] = msgspec.structs.replace(current, voided=1)
        elif not current.voided and rank(row) < rank(current):
            winners[row.id] = row
    changed = [row for key, row in winners.items() if row != stored.get(key)]
    bulk.upsert(db, events, changed, key=[events.c.id])
    return [stored[row.id] for row in changed if row.id in stored]


def _stored(db: Connection, ids: set[bytes], *, lock: bool = False) -> dict[bytes, EventRow]:
    return {row.id: row for row in bulk.select_by(db, events.c.id, sorted(ids), EventRow, lock=lock)}
