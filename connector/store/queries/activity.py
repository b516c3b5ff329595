"""Reads a course's daily activity, hand-ins, marks and deadlines. Learners are given by canonical number."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, func, select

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
from lector.scoring.reading.events import DAY, SECOND

CANONICAL = func.coalesce(learners.c.canonical, learners.c.id)
QUARTER_US = 900 * SECOND  # Every time zone's days begin at a quarter of an hour.


class ActivityDay(NamedTuple):
    """What a learner did besides reading on one of the course's days. `activities` holds hashes."""

    learner: int
    day: int
    actions: int
    activities: frozenset[int]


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


def daily_activity(db: Connection, course: StoredCourse) -> list[ActivityDay]:
    """Return each learner's active days, in order."""
    final = select(CANONICAL, *activity_days.c["day", "actions", "activities"])
    final = final.where(activity_days.c.course == course.number, learners.c.id == activity_days.c.learner)
    parts = [
        ActivityDay(learner, day, count, msgspec.msgpack.decode(hashes, type=frozenset[int]))
        for learner, day, count, hashes in db.execute(final)
    ]
    live = count_actions(db, course, distinct_values(db, actions.c.utc_day))
    return _merged([*parts, *live]) if parts else live


def count_actions(db: Connection, course: StoredCourse, utc_days: Sequence[int]) -> list[ActivityDay]:
    """Count the actions of these UTC days. A learner's statements on one activity at one time are one."""
    named = contexts_of(db, course)
    theirs = select(context_learners.c.learner).where(context_learners.c.context.in_(named))
    canonical = dict(db.execute(select(learners.c.id, CANONICAL).where(learners.c.id.in_(theirs))).all())
    query = select(actions.c.learner, actions.c.time_us, actions.c.activity).where(
        actions.c.learner.in_(theirs), actions.c.context.in_(named), actions.c.activity != 0
    )
    day_of = cache(lambda quarter: day_number(course.calendar.day_of(quarter * QUARTER_US)))
    counts: Counter[tuple[int, int]] = Counter()
    seen: dict[tuple[int, int], set[int]] = defaultdict(set)
    for utc_day in utc_days if canonical else ():
        rows = db.execute(query.where(actions.c.utc_day == utc_day)).all()
        for learner, time_us, activity in {(canonical[who], at, abs(what)) for who, at, what in rows}:
            key = (learner, day_of(time_us // QUARTER_US))
            counts[key] += 1
            seen[key].add(activity)
    return [ActivityDay(*key, counts[key], frozenset(seen[key])) for key in sorted(counts)]


def last_action_us(db: Connection, course: StoredCourse, after_us: int, to_us: int) -> int:
    """Return the time of a course's last action between two times, or zero."""
    between = (actions.c.utc_day.between(after_us // DAY, to_us // DAY), actions.c.time_us > after_us)
    ours = (actions.c.context.in_(contexts_of(db, course)), actions.c.time_us <= to_us)
    return db.scalar(select(func.max(actions.c.time_us)).where(*between, *ours)) or 0


def active_learners(db: Connection, course: StoredCourse) -> set[int]:
    """Return everybody whose statements have named a course, whatever their role."""
    named = context_learners.c.context.in_(contexts_of(db, course))
    return set(db.scalars(select(CANONICAL).where(named, learners.c.id == context_learners.c.learner)))


def _merged(parts: Iterable[ActivityDay]) -> list[ActivityDay]:
    days: dict[tuple[int, int], ActivityDay] = {}
    for part in parts:
        if other := days.get(part[:2]):
            part = ActivityDay(*part[:2], part.actions + other.actions, part.activities | other.activities)
        days[part[:2]] = part
    return [days[key] for key in sorted(days)]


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
