"""Deletes the identifiers of which nothing is stored, such as those who only used other courses."""

from collections.abc import Iterable

from sqlalchemy import Connection, Table, delete, select

from lector.connector.store import bulk
from lector.connector.store.database import Store
from lector.connector.store.dirty_days import days_of, event_days
from lector.connector.store.identities import identifiers
from lector.connector.store.learner_rows import learner_tables, of_learners
from lector.connector.store.rows import Row
from lector.connector.store.schema.activity import actions, context_learners
from lector.connector.store.schema.courses import members
from lector.connector.store.schema.events import dirty, learners, spellings
from lector.connector.store.schema.people import launch_details, sign_ins
from lector.connector.store.shared_state import SharedCounter, advance

_BATCH, _MOST_LISTED = 100, 10_000
_DESCRIBING = (context_learners, spellings)
"""These only describe an identifier, and are no reason to keep it."""


class _Presence(Row, frozen=True):
    context: int
    learner: int


class _DayPresence(_Presence, frozen=True):
    utc_day: int


def delete_strangers(store: Store) -> None:
    """Search without blocking anybody, and then delete in small transactions, each of which looks again."""
    _delete_absences(store)
    tables = [table for table in learner_tables() if table not in _DESCRIBING]
    with store.read() as db:
        resolved = learners.c.canonical.is_not(None)
        people = db.execute(select(learners.c.id, learners.c.canonical).where(resolved)).all()
        # Only those whom a statement brought, since a link holds its learner's number before it is opened.
        brought = db.scalars(
            select(learners.c.canonical).join(spellings, spellings.c.learner == learners.c.id)
        )
        idle = sorted(set(brought.all()).intersection(_without_rows(db, dict(people), tables).values()))
    # Whoever has come since has an event or an action, or a row in one of these.
    changing = (dirty, members, launch_details, sign_ins)
    for start in range(0, len(idle), _BATCH):
        with store.write(exclusive=True) as db:
            person_of = _without_rows(db, identifiers(db, idle[start : start + _BATCH]), changing)
            active = {person_of[day.learner] for day in days_of(db, person_of)}
            gone = [number for number, person in person_of.items() if person not in active]
            for table in _DESCRIBING:
                db.execute(delete(table).where(table.c.learner.in_(gone)))
            db.execute(delete(learners).where(learners.c.id.in_(gone)))
            advance(db, SharedCounter.CACHE_EPOCH)


def _without_rows(db: Connection, person_of: dict[int, int], tables: Iterable[Table]) -> dict[int, int]:
    """Keep the identifiers of those people who have no row in these tables, under any identifier."""
    for table in tables:
        query = select(table.c.learner).distinct()
        if len(person_of) <= _MOST_LISTED:
            query = query.where(of_learners(db, table, person_of))
        used = {person_of.get(number) for number in (db.scalars(query) if person_of else ())}
        person_of = {number: person for number, person in person_of.items() if person not in used}
    return person_of


def _delete_absences(store: Store) -> None:
    """Delete the note that somebody acted in a context, once none of those actions is left."""
    with store.read() as db:
        noted = set(db.execute(select(*context_learners.c["context", "learner"])).all())
        acting = db.execute(select(actions.c.context, actions.c.learner).distinct())
        absent = sorted(_Presence(*row) for row in noted.difference(acting))
    for start in range(0, len(absent), _BATCH):
        with store.write(exclusive=True) as db:
            batch, days = absent[start : start + _BATCH], event_days(db)
            keys = [_DayPresence(one.context, one.learner, day) for one in batch for day in days]
            bulk.delete(db, context_learners, set(batch) - set(bulk.select(db, actions, keys, _Presence)))
