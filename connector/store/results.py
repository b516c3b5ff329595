"""Keeps hand-ins, marks and answers beside their actions, and a platform's gradebook beside its course."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete

from lector.adapters.materials.base import GradedTask
from lector.adapters.parsed_records import Outcome
from lector.connector.store import bulk
from lector.connector.store.activity_setting import why_off
from lector.connector.store.rows import ActionRow, Row
from lector.connector.store.schema.activity import actions, gradebook, graded_tasks, questions, results, tasks
from lector.connector.store.shared_state import SharedCounter, counter
from lector.connector.store.surrogate_ids import learner_numbers, numbers_by_digest, short_digest
from lector.scoring.reading.events import DAY

WITH_ACTIONS = results.join(tasks, tasks.c.id == results.c.task).outerjoin(
    actions, actions.c.id == results.c.action
)
STANDS = results.c.action.is_(None) | (
    (actions.c.learner == results.c.learner)
    & (actions.c.time_us == results.c.time_us)
    & (actions.c.context == tasks.c.context)
)
"""Selects, from WITH_ACTIONS, the results that were not voided and did not lose to an earlier statement."""


class _Task(Row, frozen=True):
    context: int
    iri: str
    name: str


class _Question(Row, frozen=True):
    task: int
    iri: str
    name: str
    text: str


class _ResultRow(Row, frozen=True):
    task: int
    learner: int
    time_us: int
    id: int
    action: int
    handed_in: bool
    score: float | None
    success: bool | None
    question: int | None
    partial: bool


class _GradedTask(Row, frozen=True):
    course: int
    iri: str
    name: str
    due_us: int | None


class _Grade(Row, frozen=True):
    course: int
    iri: str
    learner: int
    handed_in_us: int | None
    marked_us: int | None
    score: float | None


def save_results(db: Connection, outcomes: Sequence[tuple[ActionRow, Outcome]]) -> None:
    named = [_Task(action.context, one.task, one.task_name) for action, one in outcomes]
    task_of = numbers_by_digest(db, tasks, named)
    asked = [
        _Question(task_of[task], one.question.id, one.question.name, one.question.text)
        if one.question
        else None
        for task, (_, one) in zip(named, outcomes, strict=True)
    ]
    question_of = numbers_by_digest(db, questions, filter(None, asked))
    rows = [
        _ResultRow(
            *(task_of[task], action.learner, action.time_us, short_digest((action.id, one)), action.id),
            *(
                one.handed_in,
                one.score,
                one.success,
                question_of[question] if question else None,
                one.partial,
            ),
        )
        for task, question, (action, one) in zip(named, asked, outcomes, strict=True)
    ]
    rows.sort(key=lambda row: (row.task, row.learner, row.time_us, row.id))
    bulk.insert(db, results, rows, skip_existing=True)


def save_gradebook(db: Connection, course: int, listed: Sequence[GradedTask] | None) -> None:
    """Replace what a course's gradebook says, if that is known and kept. Needs an exclusive transaction."""
    if listed is None or why_off(db):
        return
    from_us = counter(db, SharedCounter.ACTIVITY_WATERMARK) * DAY
    numbers = learner_numbers(db, {grade.learner for task in listed for grade in task.grades})
    described = {_GradedTask(course, task.id, task.name.replace("\0", ""), task.due_us) for task in listed}
    grades = {
        _Grade(course, task.id, numbers[one.learner], one.handed_in_us, one.marked_us, one.score)
        for task in listed
        for one in task.grades
        if one.learner in numbers and (one.marked_us or one.handed_in_us or 0) >= from_us
    }
    for table, kind, rows in ((graded_tasks, _GradedTask, described), (gradebook, _Grade, grades)):
        if set(bulk.select_by(db, table.c.course, [course], kind)) != rows:
            db.execute(delete(table).filter_by(course=course))
            bulk.insert(db, table, rows, skip_existing=True)
