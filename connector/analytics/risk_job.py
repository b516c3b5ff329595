"""Scores the running courses, remembers since when each status holds, and tells the sinks of changes."""

from collections.abc import Iterator

from sqlalchemy import Connection, select

from lector.adapters.xapi.outgoing.risk_score import assessed
from lector.connector.analytics.at_risk import CourseRisk, assess
from lector.connector.config.settings import Settings
from lector.connector.store import bulk, surrogate_ids
from lector.connector.store.database import Store, now_us
from lector.connector.store.days import UNKNOWN, day_number
from lector.connector.store.locks import job_lock
from lector.connector.store.outbox import OutboxRow, enqueue
from lector.connector.store.queries.courses import StoredCourse, all_courses
from lector.connector.store.schema.analytics import risk_scores
from lector.connector.store.shared_state import SharedValue, shared_value
from lector.scoring.calendar import to_us
from lector.scoring.risk.scores import Score

_UNTOLD = (0, None, None, None)


def score_courses(store: Store, settings: Settings) -> Iterator[int]:
    """Yields the statements made, course by course; stop at will. One worker scores at a time."""
    with job_lock(store, "risk") as held:
        with store.read() as db:
            running = [one for one in all_courses(db) if held and one.calendar.runs_at(now_us(db))]
        for course in running:
            with store.read() as db:
                found = assess(db, course, settings)
            # A backlog passes, and should not make every status start anew.
            if found.doubt != "backlog":
                with store.write() as db:
                    made = (
                        0
                        if shared_value(db, SharedValue.PUBLISHING_PAUSED)
                        else _save(db, course, found, settings.risk.statements)
                    )
                yield made


def _save(db: Connection, course: StoredCourse, found: CourseRisk, tells: bool) -> int:
    now, until_us = now_us(db), to_us(found.data_until) if found.data_until else None
    stored = {
        row.learner: tuple(row[2:]) for row in db.execute(select(risk_scores).filter_by(course=course.number))
    }
    not_erased = surrogate_ids.learner_keys(db, [one.student.number for one in found.students])
    rows, frozen = [], []
    for one in (one for one in found.students if one.student.number in not_erased):
        number = one.student.number
        before = stored.get(number, (None, now, *_UNTOLD))
        status, since_us, revision, *told = before
        current = [one.status, one.probability, found.week if one.status != "unknown" else None]
        if tells and told != current and (revision or one.status != "unknown"):
            revision, told = revision + 1, current
            score = Score(one.status, one.probability, one.reasons)
            statement = assessed(
                one.student.key,
                course.id,
                score,
                revision=revision,
                week=found.week,
                until_us=until_us,
                now_us=now,
            )
            cell = (course.number, day_number(course.calendar.day_of(now)), number)
            frozen.append(OutboxRow(*statement, *cell, 0, UNKNOWN, 0, now, now))
        after = (one.status, since_us if status == one.status else now, revision, *told)
        if after != before:
            rows.append((course.number, number, *after))
    bulk.upsert(db, risk_scores, rows)
    enqueue(db, frozen)
    return len(frozen)
