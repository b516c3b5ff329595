"""Builds statements from the totals that have changed. It is the step between derive and publish.

What was last emitted of each series changes in the same transaction as the outbox.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import starmap

from sqlalchemy import Connection, select, update

from lector.adapters.xapi.outgoing.base import voiding
from lector.adapters.xapi.outgoing.topic_time import NamedTopic, studied
from lector.connector.store import bulk, surrogate_ids
from lector.connector.store.database import Store, now_us
from lector.connector.store.days import day_date, in_class_flag
from lector.connector.store.locks import lock_learners
from lector.connector.store.outbox import OutboxRow, StoredStatement, enqueue
from lector.connector.store.rows import LearnerCourseDay, Row, SeriesKey, TopicTotal
from lector.connector.store.schema.courses import courses, topics
from lector.connector.store.schema.outbox import series, statements
from lector.connector.store.schema.times import pending, topic_times
from lector.connector.store.shared_state import SharedValue, shared_value
from lector.connector.store.spellings import spelt
from lector.scoring.reading.allocation import UNASSIGNED
from lector.scoring.reading.increments import EmittedTotal, next_statement
from lector.scoring.reading.versions import NEVER

_DAYS_PER_TRANSACTION = 200
_IS_LIVE = statements.c.live == 1


class _TopicRow(Row, frozen=True):
    id: int
    course: int
    key: str
    phrase: str
    language: str


def build_statements(store: Store, *, voiding: bool, everything: bool = False) -> Iterator[int]:
    """Build the statements of each learner who has a change that is due. Yields how many, batch by batch."""
    due = select(pending.c.learner).where(pending.c.due_us <= (NEVER if everything else store.clock()))
    with store.read() as db:
        learners = db.scalars(due.distinct().order_by(pending.c.learner)).all()
    query = select(pending.c.course, pending.c.day, pending.c.learner).order_by(*pending.primary_key)
    for start in range(0, len(learners), _DAYS_PER_TRANSACTION):
        group, more = learners[start : start + _DAYS_PER_TRANSACTION], True
        while more:
            with store.write() as db:
                if shared_value(db, SharedValue.PUBLISHING_PAUSED):
                    return
                theirs = query.where(pending.c.learner.in_(lock_learners(db, group)))
                days = list(starmap(LearnerCourseDay, db.execute(theirs.limit(_DAYS_PER_TRANSACTION))))
                bulk.delete(db, pending, days)
                built = _emit(db, days, voiding)
            more = len(days) == _DAYS_PER_TRANSACTION
            yield built


def count_voids(db: Connection, totals: Mapping[SeriesKey, TopicTotal]) -> int:
    """Return how many statements would be voided if the series came to have these totals."""
    fallen = [
        key
        for key, emitted in bulk.load(db, series, totals, SeriesKey, EmittedTotal).items()
        if (step := next_statement(emitted, totals[key].time_us, voiding=True)) and step.voids_earlier
    ]
    return len(bulk.select(db, statements, fallen, StoredStatement, where=_IS_LIVE))


def _emit(db: Connection, days: Sequence[LearnerCourseDay], voids: bool) -> int:
    """Queue a statement for each series of these days whose total differs from the one last emitted."""
    emitted = bulk.load(db, series, days, SeriesKey, EmittedTotal)
    learners = surrogate_ids.learner_keys(db, {day.learner for day in days})
    # A series keeps the actor of its first statement, or those who receive it would see two series.
    new = {
        number: EmittedTotal(spelling=None if spelling == learners[number] else spelling)
        for number, spelling in spelt(db, learners).items()
    }
    changed = [
        (key, total, step)
        for key, total in bulk.load(db, topic_times, days, SeriesKey, TopicTotal).items()
        if key.topic != UNASSIGNED
        and (step := next_statement(emitted.get(key, new[key.learner]), total.time_us, voiding=voids))
    ]
    earlier = _mark_voided(db, [key for key, _, step in changed if step.voids_earlier])
    named = _named_topics(db, {key.topic for key, _, _ in changed})
    now = now_us(db)
    rows: list[OutboxRow] = []
    for key, total, step in changed:
        of_series, end_us = (key.course, key.day, key.learner, key.topic, key.in_class), total.end_us
        if step.voids_earlier:
            rows += [
                OutboxRow(*voiding(target, end_us), *of_series, 0, now, end_us) for target in earlier[key]
            ]
        day, in_class = day_date(key.day), in_class_flag(key.in_class)
        actor = step.emitted.spelling or learners[key.learner]
        statement = studied(actor, named[key.topic], day, in_class, step, matrix=total.version, end_us=end_us)
        rows.append(OutboxRow(*statement, *of_series, 1, now, end_us))
    bulk.save(db, series, {key: step.emitted for key, _, step in changed})
    enqueue(db, rows)
    return len(rows)


def _mark_voided(db: Connection, fallen: Collection[SeriesKey]) -> dict[SeriesKey, list[str]]:
    """Mark the live statements of these series as voided, and return their ids, oldest first."""
    rows = bulk.select(db, statements, fallen, StoredStatement, where=_IS_LIVE)
    targets = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.id):
        targets[row.series].append(row.uuid)
    for start in range(0, len(rows), 5000):
        numbers = [row.id for row in rows[start : start + 5000]]
        db.execute(update(statements).where(statements.c.id.in_(numbers)).values(live=0))
    return targets


def _named_topics(db: Connection, numbers: Collection[int]) -> dict[int, NamedTopic]:
    rows = bulk.select_by(db, topics.c.id, numbers, _TopicRow)
    iris = bulk.lookup(db, courses.c.id, {row.course for row in rows}, courses.c.iri)
    return {row.id: NamedTopic(iris[row.course], row.key, row.phrase, row.language) for row in rows}
