"""Deletes what is not used, or no longer kept, of the statements that are not about reading."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator

from msgspec.structs import replace
from sqlalchemy import Connection, delete, exists, func, select, update

from lector.connector.admin.strangers import delete_strangers
from lector.connector.store import bulk
from lector.connector.store.actions import NO_ACTIVITY, NO_CONTEXT, NOBODY, activity_hash
from lector.connector.store.database import Store
from lector.connector.store.distinct import distinct_values
from lector.connector.store.locks import outlast_writers
from lector.connector.store.queries.activity import CANONICAL, count_actions
from lector.connector.store.queries.courses import all_courses
from lector.connector.store.results import STANDS, WITH_ACTIONS
from lector.connector.store.rows import ActionRow, Row
from lector.connector.store.schema.activity import (
    actions,
    activity_days,
    arrivals,
    context_learners,
    contexts,
    gradebook,
    questions,
    results,
    tasks,
)
from lector.connector.store.schema.events import events, file_views, learners, materials
from lector.connector.store.shared_state import SharedCounter, advance, counter
from lector.scoring.reading.events import DAY, OTHER

_BATCH = 500


class _FinalDay(Row, frozen=True):
    course: int
    day: int
    learner: int
    utc_day: int
    actions: int


class _ResultKey(Row, frozen=True):
    task: int
    learner: int
    time_us: int
    id: int


class _ActionId(Row, frozen=True):
    id: int


def purge_unused(store: Store, came_before: int) -> Iterator[int]:
    """Delete what concerns no followed course, from the days whose last statement came before this day.

    Yields how many statements went after each day. Then the people who are left with nothing go too.
    """
    with store.read() as db:
        waited = select(arrivals.c.utc_day).group_by(arrivals.c.utc_day).order_by(arrivals.c.utc_day)
        days = db.scalars(waited.having(func.max(arrivals.c.came_day) < came_before)).all()
    if not days:
        return
    for day in days:
        with store.write() as db:
            gone = _delete_unused(db, day)
        yield gone
    delete_strangers(store)
    _delete_unnamed(store)
    with store.write() as db:
        # Last of all, so that an interrupted run is done again.
        db.execute(delete(arrivals).where(arrivals.c.utc_day.in_(days), arrivals.c.came_day < came_before))


def finalise_actions(db: Connection, utc_day: int) -> int:
    """Keep only the counts and results of a day whose statements are too old. Returns how many went."""
    rows = [
        _FinalDay(course.number, day, learner, utc_day, count)
        for course in all_courses(db)
        for learner, day, count in count_actions(db, course, [utc_day]).tolist()
    ]
    bulk.insert(db, activity_days, rows, skip_existing=True)
    of_day = results.c.time_us.between(utc_day * DAY, (utc_day + 1) * DAY - 1)
    keys = select(*results.primary_key).select_from(WITH_ACTIONS).where(of_day)
    lost = set(db.execute(keys).all()) - set(db.execute(keys.where(STANDS)).all())
    bulk.delete(db, results, [_ResultKey(**key._mapping) for key in lost])
    db.execute(update(results).where(of_day).values(action=None))
    ours = delete(actions).filter_by(utc_day=utc_day)
    gone = db.execute(ours.where(actions.c.learner != NOBODY)).rowcount
    db.execute(ours)
    return gone


def purge_activity(store: Store, before_day: int) -> Iterator[int]:
    """Delete the counts, hand-ins, marks and answers from before this day. Yields how many went."""
    with store.write() as db:
        if (step := before_day - counter(db, SharedCounter.ACTIVITY_WATERMARK)) > 0:
            advance(db, SharedCounter.ACTIVITY_WATERMARK, step)
    outlast_writers(store)
    with store.read() as db:
        days = distinct_values(db, actions.c.utc_day, actions.c.utc_day < before_day)
    for day in days:
        with store.write() as db:
            gone = _delete_actions(db, day, _counted(db, day))
        yield gone
    graded_us = func.coalesce(gradebook.c.marked_us, gradebook.c.handed_in_us)
    with store.write() as db:
        gone = db.execute(delete(activity_days).where(activity_days.c.utc_day < before_day)).rowcount
        gone += db.execute(delete(results).where(results.c.time_us < before_day * DAY)).rowcount
        gone += db.execute(delete(gradebook).where(graded_us < before_day * DAY)).rowcount
    if gone:
        _delete_unnamed(store)
    yield gone


def _counted(db: Connection, day: int) -> list[ActionRow]:
    query = select(actions).filter_by(utc_day=day).where(actions.c.context != NO_CONTEXT)
    return [ActionRow(**row) for row in db.execute(query).mappings()]


def _delete_unused(db: Connection, day: int) -> int:
    ids = {name for course in all_courses(db) for name in (course.id, *course.ids)}
    named = db.execute(select(contexts.c.id, contexts.c.names)).all()
    followed = {number for number, names in named if not ids.isdisjoint(names.split("\n"))}
    start_us, end_us = day * DAY, (day + 1) * DAY - 1
    viewed = file_views.c.time_us.between(start_us, end_us)
    elsewhere = select(materials.c.id).where(materials.c.course.not_in(ids))
    unused = viewed & file_views.c.material.in_(elsewhere)
    db.execute(delete(events).where(events.c.id.in_(select(file_views.c.event).where(unused))))
    db.execute(delete(file_views).where(unused))
    foreign = select(tasks.c.id).where(tasks.c.context.not_in(followed))
    db.execute(
        delete(results).where(results.c.time_us.between(start_us, end_us), results.c.task.in_(foreign))
    )
    query = select(actions).filter_by(utc_day=day).where(actions.c.learner != NOBODY)
    rows = db.execute(query.where(actions.c.context.not_in(followed))).mappings()
    return _delete_actions(db, day, [ActionRow(**row) for row in rows])


def _delete_actions(db: Connection, day: int, rows: Collection[ActionRow]) -> int:
    """Delete these actions of one day. Of those that end a page, the learner and the time stay."""
    endings = _page_endings(db, day) if rows else set()
    gone = sorted(_ActionId(row.id) for row in rows if row.id not in endings)
    bulk.delete(db, actions, gone)
    kept = [replace(row, context=NO_CONTEXT, activity=min(row.activity, NO_ACTIVITY)) for row in rows]
    bulk.upsert(db, actions, [row for row in kept if row.id in endings])
    return len(gone)


def _page_endings(db: Connection, day: int) -> set[int]:
    """Return the first action on this day after each page that a reader without closing events showed."""
    shown = select(CANONICAL, events.c.time_us, materials.c.iri).where(
        events.c.utc_day.between(day - 1, day), events.c.operation != OTHER, learners.c.id == events.c.learner
    )
    pages = db.execute(shown.where(materials.c.id == events.c.material, ~materials.c.closes)).all()
    if not pages:
        return set()
    later: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    query = select(CANONICAL, actions.c.time_us, actions.c.id, actions.c.activity)
    query = query.where(actions.c.utc_day == day, learners.c.id == actions.c.learner)
    for learner, time_us, id, activity in db.execute(query.order_by(actions.c.time_us, actions.c.id)):
        later[learner].append((time_us, id, activity))
    endings = set()
    for learner, time_us, iri in pages:
        theirs, own = later[learner], -activity_hash(iri)
        after = range(bisect_right(theirs, time_us, key=lambda action: action[0]), len(theirs))
        endings.add(next((theirs[n][1] for n in after if theirs[n][2] != own), 0))
    return endings


def _delete_unnamed(store: Store) -> None:
    """Delete the questions, tasks and contexts that nothing refers to.

    The search blocks nobody. Ingest may use one again meanwhile, so each small batch is checked once more.
    """
    answered = exists().where(results.c.task == questions.c.task, results.c.question == questions.c.id)
    done = exists().where(results.c.task == tasks.c.id)
    present = exists().where(context_learners.c.context == contexts.c.id)
    has_tasks = exists().where(tasks.c.context == contexts.c.id)
    for table, unnamed in ((questions, ~answered), (tasks, ~done), (contexts, ~present & ~has_tasks)):
        with store.read() as db:
            numbers = db.scalars(select(table.c.id).where(unnamed)).all()
        for start in range(0, len(numbers), _BATCH):
            with store.write(exclusive=True) as db:
                db.execute(delete(table).where(table.c.id.in_(numbers[start : start + _BATCH]), unnamed))
