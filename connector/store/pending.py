"""Schedules statements: records which totals have changed, and when statements about them are due."""

from collections.abc import Mapping

from msgspec.structs import replace
from sqlalchemy import Connection

from lector.connector.store import bulk
from lector.connector.store.rows import LearnerCourseDay, Row
from lector.connector.store.schema.times import changes, pending
from lector.connector.store.shared_state import SharedCounter, advance

_SOONER = bulk.excluded(pending.c.due_us) < pending.c.due_us


class _Pending(LearnerCourseDay, frozen=True):
    due_us: int


class _Change(Row, frozen=True):
    change: int


def hurry_statements(db: Connection, due_us: Mapping[int, int]) -> None:
    """Make all that waits for these learners, whom the caller has locked, due by these times."""
    waiting = bulk.select_by(db, pending.c.learner, due_us, _Pending)
    bulk.upsert(db, pending, [replace(row, due_us=due_us[row.learner]) for row in waiting], where=_SOONER)


def schedule_statements(db: Connection, due_us: Mapping[LearnerCourseDay, int]) -> None:
    """Have statements built for these days when they are due. Call it last in a transaction: see `locks`."""
    if due_us:
        rows = [_Pending(key.course, key.day, key.learner, due) for key, due in due_us.items()]
        bulk.upsert(db, pending, rows, where=_SOONER)
        bulk.save(db, changes, dict.fromkeys(due_us, _Change(advance(db, SharedCounter.CHANGE))))
