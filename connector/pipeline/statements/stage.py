"""The entry point of building statements. The series and the outbox change in one transaction."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, starmap, zip_longest

from sqlalchemy import Connection, func, select, update

from lector.adapters.xapi.outgoing.base import voiding
from lector.adapters.xapi.outgoing.topic_time import studied
from lector.connector.config.settings import StatementSettings
from lector.connector.pipeline.series_totals import totals_by_unit
from lector.connector.pipeline.statements.changes import changed_series, days_by_unit, voids_needed
from lector.connector.pipeline.statements.subjects import subjects
from lector.connector.store import bulk, surrogate_ids
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.database import Store, now_us
from lector.connector.store.days import day_date, in_class_flag
from lector.connector.store.locks import lock_learners
from lector.connector.store.outbox import OutboxRow, enqueue
from lector.connector.store.rows import LearnerCourseDay, SeriesKey, SlideKey, SlideTotal, TopicTotal
from lector.connector.store.schema.outbox import series, statements
from lector.connector.store.schema.times import pending, slide_times, topic_times
from lector.connector.store.shared_state import SharedValue, shared_value
from lector.connector.store.spellings import spelt
from lector.scoring.reading.increments import EmittedTotal, hundredths, next_statement
from lector.scoring.reading.versions import NEVER

_DAYS_PER_TRANSACTION = 400
_TRANSACTIONS_PER_ROUND = 15


def build_statements(
    store: Store, cache: CourseCache, settings: StatementSettings, *, everything: bool = False
) -> Iterator[int]:
    """Build the statements of each learner who has a change that is due. Yields how many, batch by batch.

    Courses take turns, and what has become due meanwhile joins in after each round.
    """
    query = select(pending.c.course, pending.c.day, pending.c.learner).order_by(*pending.primary_key)
    while True:
        with store.read() as db:
            groups = _due_learners(db, NEVER if everything else store.clock())
        for group in groups[:_TRANSACTIONS_PER_ROUND]:
            with store.write() as db:
                if shared_value(db, SharedValue.PUBLISHING_PAUSED):
                    return
                theirs = query.where(pending.c.learner.in_(lock_learners(db, group)))
                days = list(starmap(LearnerCourseDay, db.execute(theirs)))
                bulk.delete(db, pending, days)
                built = _emit(db, cache.using(db), sorted(days), settings)
            yield built
        if len(groups) <= _TRANSACTIONS_PER_ROUND:
            return


def _due_learners(db: Connection, now: int) -> list[list[int]]:
    """Group the learners who have a change that is due, one from each course in turn, into transactions."""
    key = (pending.c.learner, pending.c.course)
    due = select(*key, func.count()).group_by(*key).having(func.min(pending.c.due_us) <= now).order_by(*key)
    by_course, sizes = defaultdict(list), defaultdict[int, int](int)
    for learner, course, days in db.execute(due):
        by_course[course].append(learner)
        sizes[learner] += days
    groups, room = list[list[int]](), 0
    for learner in dict.fromkeys(filter(None, chain(*zip_longest(*by_course.values())))):
        if room <= 0:
            groups.append([])
            room = _DAYS_PER_TRANSACTION
        groups[-1].append(learner)
        room -= sizes[learner]
    return groups


def _emit(
    db: Connection, cache: CourseCache, days: Sequence[LearnerCourseDay], settings: StatementSettings
) -> int:
    """Queue a statement for each series of these days whose total differs from the one last emitted."""
    emitted = bulk.load(db, series, days, SeriesKey, EmittedTotal)
    by_unit = days_by_unit(cache, days, emitted, settings)
    totals = bulk.load(db, topic_times, [day for day in days if day not in by_unit], SeriesKey, TopicTotal)
    totals |= totals_by_unit(cache, bulk.load(db, slide_times, sorted(by_unit), SlideKey, SlideTotal))
    changed = changed_series(db, cache, emitted, totals)
    voids = voids_needed(db, emitted, changed, settings)
    learners = surrogate_ids.learner_keys(db, {day.learner for day in days})
    # A series keeps the actor of its first statement, or those who receive it would see two series.
    new = {
        number: EmittedTotal(spelling=None if spelling == learners[number] else spelling)
        for number, spelling in spelt(db, learners).items()
    }
    about, now = subjects(db, cache, changed), now_us(db)
    rows: list[OutboxRow] = []
    after: dict[SeriesKey, EmittedTotal] = {}
    for key, total in changed.items():
        of_series, end_us = (key.course, key.day, key.learner, key.topic, key.in_class), total.end_us
        voided_cs = 0
        if key in voids:
            targets, voided_cs = voids[key]
            rows += [OutboxRow(*voiding(one.uuid, end_us), *of_series, 0, now, end_us) for one in targets]
        state, duration_cs = next_statement(
            emitted.get(key) or new[key.learner], hundredths(total.time_us), voided_cs
        )
        after[key] = state
        statement = studied(
            state.spelling or learners[key.learner],
            about[key.topic, total.version],
            day_date(key.day),
            in_class_flag(key.in_class),
            state,
            duration_cs,
            matrix=total.version,
            end_us=end_us,
        )
        rows.append(OutboxRow(*statement, *of_series, 1, now, end_us, None, duration_cs))
    ended = [one.id for targets, _ in voids.values() for one in targets]
    for start in range(0, len(ended), 5000):
        db.execute(update(statements).where(statements.c.id.in_(ended[start : start + 5000])).values(live=0))
    bulk.save(db, series, after, emitted)
    enqueue(db, rows)
    return len(rows)
