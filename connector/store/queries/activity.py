"""Reads a course's daily activity, hand-ins, marks and deadlines. Learners are given by canonical number."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, bindparam, func, select, union

from lector.connector.store.columns import Places, as_arrays, select_joined
from lector.connector.store.days import day_number
from lector.connector.store.distinct import distinct_values
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.results import STANDS, WITH_ACTIONS
from lector.connector.store.schema.activity import (
    actions,
    activity_days,
    context_learners,
    contexts,
    gradebook,
    graded_tasks,
    results,
    tasks,
)
from lector.connector.store.schema.events import learners
from lector.scoring.arrays import Ints
from lector.scoring.reading.events import DAY, SECOND

CANONICAL = func.coalesce(learners.c.canonical, learners.c.id)
QUARTER_US = 900 * SECOND  # Every time zone's days begin at a quarter of an hour.


class Result(NamedTuple):
    """A hand-in, a mark or both. `score` is the share of the most that could be had."""

    learner: int
    time_us: int
    handed_in: bool
    score: float | None
    success: bool | None


class Task(NamedTuple):
    """Something that is handed in or marked, with every attempt and mark in time order."""

    id: str
    name: str
    due_us: int | None
    results: tuple[Result, ...]


def contexts_of(db: Connection, course: StoredCourse) -> list[int]:
    """Return the contexts that name a course."""
    ids = {course.id, *course.ids}
    rows = db.execute(select(contexts.c.id, contexts.c.names)).all()
    return [number for number, names in rows if not ids.isdisjoint(names.split("\n"))]


def daily_activity(db: Connection, course: StoredCourse) -> Ints:
    """Return what was done besides reading, as rows of a learner, a day of the course and a count.

    A learner's day may have a row for each UTC day that it overlaps.
    """
    final = select_joined(db, CANONICAL, activity_days.c.day, activity_days.c.actions)
    final = final.where(activity_days.c.course == course.number, learners.c.id == activity_days.c.learner)
    live = count_actions(db, course, distinct_values(db, actions.c.utc_day))
    return np.vstack([np.column_stack(as_arrays(db.execute(final).one())), live])


def count_actions(db: Connection, course: StoredCourse, utc_days: Sequence[int]) -> Ints:
    """Count these UTC days as `daily_activity` does. Statements on one activity at one time count once."""
    named = contexts_of(db, course)
    theirs = select(context_learners.c.learner).where(context_learners.c.context.in_(named))
    canonical = dict(db.execute(select(learners.c.id, CANONICAL).where(learners.c.id.in_(theirs))).all())
    place_of, numbers = Places(list(canonical)), np.array(list(canonical.values()), dtype=np.int64)
    query = select_joined(db, actions.c.learner, actions.c.time_us, actions.c.activity).where(
        actions.c.learner.in_(theirs), actions.c.context.in_(named), actions.c.activity != 0
    )
    query = query.where(actions.c.utc_day == bindparam("utc_day"))
    found = [np.zeros((0, 3), dtype=np.int64)]
    for utc_day in utc_days if canonical else ():
        learner, time_us, activity = as_arrays(db.execute(query, {"utc_day": utc_day}).one())
        (learner, time_us, _), _ = _distinct(numbers[place_of(learner)], time_us, np.abs(activity))
        quarters, which = np.unique(time_us // QUARTER_US, return_inverse=True)
        days = [day_number(course.calendar.day_of(quarter * QUARTER_US)) for quarter in quarters.tolist()]
        keys, counts = _distinct(learner, np.array(days, dtype=np.int64)[which])
        found.append(np.column_stack([*keys, counts]))
    return np.vstack(found)


def _distinct(*columns: Ints) -> tuple[Ints, Ints]:
    """Return the columns of the distinct rows, and their counts. `np.unique` is slow along an axis."""
    table = np.array(columns)[:, np.lexsort(columns)]
    starts = np.flatnonzero(np.diff(table, prepend=table[:, :1] - 1).any(axis=0))
    return table[:, starts], np.diff(starts, append=table.shape[1])


def last_action_us(db: Connection, course: StoredCourse, after_us: int, to_us: int) -> int:
    """Return the time of a course's last action between two times, or zero."""
    between = (actions.c.utc_day.between(after_us // DAY, to_us // DAY), actions.c.time_us > after_us)
    ours = (actions.c.context.in_(contexts_of(db, course)), actions.c.time_us <= to_us)
    return db.scalar(select(func.max(actions.c.time_us)).where(*between, *ours)) or 0


def active_learners(db: Connection, course: StoredCourse) -> set[int]:
    """Return everybody whose statements have named a course, whatever their role."""
    named = contexts_of(db, course)
    # Counts and results outlast the statements that they came from.
    theirs = union(
        select(context_learners.c.learner).where(context_learners.c.context.in_(named)),
        select(activity_days.c.learner).filter_by(course=course.number),
        select(results.c.learner).where(
            results.c.task == tasks.c.id, tasks.c.context.in_(named), results.c.action.is_(None)
        ),
    )
    return set(db.scalars(select(CANONICAL).where(learners.c.id.in_(theirs))))


def course_tasks(db: Connection, course: StoredCourse) -> list[Task]:
    """Return a course's tasks by id, from its statements and its gradebook."""
    columns = (results.c.time_us, results.c.handed_in, results.c.score, results.c.success)
    query = select(tasks.c.iri, tasks.c.name, CANONICAL, *columns).select_from(
        WITH_ACTIONS.join(learners, learners.c.id == results.c.learner)
    )
    query = query.where(tasks.c.context.in_(contexts_of(db, course)), STANDS, ~results.c.partial)
    found: dict[str, set[Result]] = defaultdict(set)
    names: dict[str, str] = defaultdict(str)
    for iri, name, *result in db.execute(query.order_by(results.c.time_us, tasks.c.name)):
        found[iri].add(Result(*result))
        names[iri] = name or names[iri]
    _add_gradebook(db, course, found)
    due = {}
    for row in db.execute(select(graded_tasks).filter_by(course=course.number)):
        names[row.iri], due[row.iri] = row.name or names[row.iri], row.due_us
    return [
        Task(iri, names[iri], due.get(iri), tuple(sorted(found[iri], key=_order))) for iri in sorted(names)
    ]


def _add_gradebook(db: Connection, course: StoredCourse, found: dict[str, set[Result]]) -> None:
    """Add the hand-ins and marks that no statement has told."""
    told = [(iri, one) for iri, some in found.items() for one in some]
    handed_in = {(iri, one.learner) for iri, one in told if one.handed_in}
    marked = {(iri, one.learner, round(one.score, 4)) for iri, one in told if one.score is not None}
    query = select(gradebook.c.iri, CANONICAL, *gradebook.c["handed_in_us", "marked_us", "score"])
    query = query.where(gradebook.c.course == course.number, learners.c.id == gradebook.c.learner)
    for iri, learner, handed_in_us, marked_us, score in db.execute(query):
        if handed_in_us and (iri, learner) not in handed_in:
            found[iri].add(Result(learner, handed_in_us, True, None, None))
        if score is not None and (iri, learner, round(score, 4)) not in marked:
            found[iri].add(Result(learner, marked_us, False, score, None))


def _order(result: Result) -> tuple[int, int, bool, float, str]:
    score = -1 if result.score is None else result.score
    return result.time_us, result.learner, not result.handed_in, score, str(result.success)
