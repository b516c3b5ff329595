"""Finds reading that a sink was told of, but whose events a restored store has not got back."""

from sqlalchemy import Connection, func, select

from lector.connector.store import bulk
from lector.connector.store.identities import identifiers
from lector.connector.store.rules import rule_history
from lector.connector.store.schema.events import events
from lector.connector.store.schema.outbox import statements
from lector.connector.store.schema.times import pending
from lector.connector.store.state import Counter, counter
from lector.scoring.reading.events import DAY, SECOND


def days_without_events(db: Connection) -> int:
    """How many learner-days are about to change although no event lies near the last reading told of them.

    A fall alone would prove nothing, since late events and voids lower totals too.
    """
    cell = [statements.c[name] for name in ("course", "day", "learner")]
    query = select(statements.c.learner, func.max(statements.c.read_us)).group_by(*cell)
    query = query.where(statements.c.topic != 0, *(column == pending.c[column.name] for column in cell))
    near_us = max(rule.idle_limit_us for _, rule in rule_history(db)) + SECOND
    sealed_us = counter(db, Counter.SEALED_BEFORE) * DAY
    told = db.execute(query).all()
    return sum(not _has_event(db, who, at - near_us, at + near_us) for who, at in told if at >= sealed_us)


def _has_event(db: Connection, learner: int, from_us: int, to_us: int) -> bool:
    names = {learner, *(number for number, _ in identifiers(db, [learner]))}
    keys = [(day, name, from_us, to_us) for day in range(from_us // DAY, to_us // DAY + 1) for name in names]
    return bool(bulk.select(db, events, "utc_day learner time_us>= time_us<", keys, columns="time_us"))
