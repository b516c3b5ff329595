"""Scores the running courses, records since when each status holds, and emits changes as statements."""

from collections.abc import Iterator

from msgspec.structs import replace
from sqlalchemy import Connection

from lector.adapters.xapi.outgoing.risk_score import assessed
from lector.connector.analytics.at_risk import CourseRisk, assess
from lector.connector.config.settings import Settings
from lector.connector.store import bulk
from lector.connector.store.database import Store, now_us
from lector.connector.store.days import UNKNOWN, day_number
from lector.connector.store.locks import job_lock
from lector.connector.store.outbox import OutboxRow, enqueue
from lector.connector.store.queries.courses import StoredCourse, all_courses
from lector.connector.store.rows import Row
from lector.connector.store.schema.analytics import risk_scores
from lector.connector.store.shared_state import SharedValue, shared_value
from lector.connector.store.spellings import spelt
from lector.scoring.calendar import to_us
from lector.scoring.risk.scores import Score


class _StoredScore(Row, frozen=True):
    """A row of `risk_scores`. The `told_` columns hold what the last statement emitted."""

    course: int
    learner: int
    status: str
    since_us: int
    revision: int = 0
    told_status: str | None = None
    told_probability: float | None = None
    told_week: int | None = None


def score_courses(store: Store, settings: Settings) -> Iterator[int]:
    """Score each running course, in one worker at a time. Yields the number of statements after each."""
    with job_lock(store, "risk") as locked:
        with store.read() as db:
            running = [one for one in all_courses(db) if locked and one.calendar.runs_at(now_us(db))]
        for course in running:
            with store.read() as db:
                found = assess(db, course, settings)
            # A backlog passes, and should not make every status start anew.
            if found.doubt != "backlog":
                with store.write() as db:
                    made = _save(db, course, found, settings.risk.statements)
                yield made


def _save(db: Connection, course: StoredCourse, found: CourseRisk, emits: bool) -> int:
    if shared_value(db, SharedValue.PUBLISHING_PAUSED):
        return 0
    now, until_us = now_us(db), to_us(found.data_until) if found.data_until else None
    stored = {
        row.learner: row for row in bulk.select_by(db, risk_scores.c.course, [course.number], _StoredScore)
    }
    not_erased = spelt(db, [one.student.number for one in found.students])
    changed, queued = [], []
    for one in (one for one in found.students if one.student.number in not_erased):
        number = one.student.number
        row = stored.get(number) or _StoredScore(course.number, number, one.status, now)
        if row.status != one.status:
            row = replace(row, status=one.status, since_us=now)
        week = found.week if one.status != "unknown" else None
        emitted = replace(row, told_status=one.status, told_probability=one.probability, told_week=week)
        if emits and emitted != row and (row.revision or one.status != "unknown"):
            row = replace(emitted, revision=row.revision + 1)
            score = Score(one.status, one.probability, one.reasons)
            statement = assessed(
                not_erased[number],
                course.id,
                score,
                revision=row.revision,
                week=found.week,
                until_us=until_us,
                now_us=now,
            )
            day = day_number(course.calendar.day_of(now))
            queued.append(OutboxRow(*statement, course.number, day, number, 0, UNKNOWN, 0, now, now))
        if row != stored.get(number):
            changed.append(row)
    bulk.upsert(db, risk_scores, changed)
    enqueue(db, queued)
    return len(queued)
