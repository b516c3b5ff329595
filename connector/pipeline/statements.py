"""Turns changes that are due into statements. What was told and the outbox change in one transaction."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from sqlalchemy import Connection, select

from lector.adapters.xapi.outgoing.base import voiding
from lector.adapters.xapi.outgoing.topic_time import NamedTopic, studied
from lector.connector.pipeline.derive.claims import lock_learners
from lector.connector.pipeline.derive.totals import CELL, stored
from lector.connector.store import bulk, surrogate_ids
from lector.connector.store.bulk import Row
from lector.connector.store.database import Store, now_us
from lector.connector.store.days import day_date, in_class_flag
from lector.connector.store.outbox import OutboxRow, enqueue
from lector.connector.store.schema.courses import courses, topics
from lector.connector.store.schema.outbox import series, statements
from lector.connector.store.schema.times import pending, topic_times
from lector.connector.store.shared_state import SharedValue, shared_value
from lector.scoring.reading.allocation import UNASSIGNED
from lector.scoring.reading.increments import EmittedTotal, NextStatement, next_statement

_CELLS_PER_TRANSACTION = 200


def build_statements(store: Store, *, voiding: bool, everything: bool = False) -> Iterator[int]:
    """Make the statements of each learner who has a change that is due. Yields how many, batch by batch."""
    due = (
        select(pending.c.learner)
        .where(pending.c.due_us <= (2**62 if everything else store.clock()))
        .distinct()
    )
    with store.read() as db:
        learners = db.scalars(due.order_by(pending.c.learner)).all()
    for start in range(0, len(learners), _CELLS_PER_TRANSACTION):
        group, more = learners[start : start + _CELLS_PER_TRANSACTION], True
        while more:
            with store.write() as db:
                if shared_value(db, SharedValue.PUBLISHING_PAUSED):
                    return
                query = select(pending.c.course, pending.c.day, pending.c.learner)
                query = query.where(pending.c.learner.in_(lock_learners(db, group))).order_by(
                    *pending.primary_key
                )
                cells = list(map(tuple, db.execute(query.limit(_CELLS_PER_TRANSACTION))))
                bulk.delete(db, pending, CELL, cells)
                made = _tell(db, cells, voiding)
            more = len(cells) == _CELLS_PER_TRANSACTION
            yield made


def _tell(db: Connection, cells: Sequence[Row], voids: bool) -> int:
    told = stored(db, series, CELL, cells)
    steps: dict[Row, tuple[NextStatement, int, int]] = {}
    for key, (total_us, end_us, version) in stored(db, topic_times, CELL, cells).items():
        if key[3] != UNASSIGNED and (
            step := next_statement(EmittedTotal(*told.get(key, ())), total_us, voiding=voids)
        ):
            steps[key] = (step, end_us, version)
    earlier = _retire(db, {key for key, (step, _, _) in steps.items() if step.voids_earlier})
    learners = surrogate_ids.learner_keys(db, {key[2] for key in steps})
    named = named_topics(db, {key[3] for key in steps})
    now = now_us(db)
    frozen: list[OutboxRow] = []
    for key, (step, end_us, version) in steps.items():
        course, day, learner, topic, in_class = key
        for target in earlier.get(key, ()):
            frozen.append(
                OutboxRow(*voiding(target, end_us), course, day, learner, topic, in_class, 0, now, end_us)
            )
        statement = studied(
            learners[learner],
            named[topic],
            day_date(day),
            in_class_flag(in_class),
            step,
            matrix=version,
            end_us=end_us,
        )
        frozen.append(OutboxRow(*statement, course, day, learner, topic, in_class, 1, now, end_us))
    bulk.upsert(
        db,
        series,
        [
            (*k, s.emitted.revision, s.emitted.total_cs, s.emitted.durations_cs)
            for k, (s, _, _) in steps.items()
        ],
    )
    enqueue(db, frozen)
    return len(frozen)


def _retire(db: Connection, fallen: Collection[Row]) -> dict[Row, list[str]]:
    """The ids of these series' live statements, which from now on count as voided."""
    rows = bulk.select(
        db,
        statements,
        f"{CELL} topic in_class live",
        [(*key, 1) for key in fallen],
        columns=f"id uuid {CELL} topic in_class",
    )
    targets = defaultdict(list)
    for _, uuid, *key in sorted(rows):
        targets[tuple(key)].append(uuid)
    for start in range(0, len(rows), 5000):
        numbers = [row[0] for row in rows[start : start + 5000]]
        db.execute(statements.update().where(statements.c.id.in_(numbers)).values(live=0))
    return targets


def named_topics(db: Connection, numbers: Collection[int]) -> dict[int, NamedTopic]:
    rows = bulk.select(
        db, topics, "id", [(number,) for number in numbers], columns="id course key phrase language"
    )
    iris = bulk.pairs(db, courses, "id", {(row[1],) for row in rows}, columns="id iri")
    return {number: NamedTopic(iris[course], *naming) for number, course, *naming in rows}
