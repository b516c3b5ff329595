"""Makes the store's record of what was emitted agree with what the sinks hold. It is safe to repeat."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import starmap

from msgspec.structs import astuple
from sqlalchemy import ColumnElement, Connection, delete, exists, insert, literal, select, tuple_, update

from lector.adapters.lrs.sink import LrsSink
from lector.adapters.xapi.outgoing.parser import Studied, Voiding, recognise
from lector.connector.admin.restore.sink_scan import FoundStatement
from lector.connector.store import bulk
from lector.connector.store.database import Store, now_us
from lector.connector.store.outbox import OutboxRow, StoredStatement, enqueue
from lector.connector.store.pending import schedule_statements
from lector.connector.store.rows import LearnerCourseDay, SeriesKey, course_day
from lector.connector.store.schema.outbox import deliveries, refusals, series, statements
from lector.connector.store.schema.recovery import sightings
from lector.connector.store.statement_bodies import bodies
from lector.scoring.reading.increments import EmittedTotal

_DAYS_PER_TRANSACTION = 200
_UNKNOWN_TOTAL = -1
"""No real total equals it, so the series gets another statement."""


@dataclass(slots=True)
class _SeriesStatements:
    """One series' statements, wherever they were found."""

    by_id: dict[str, Studied | Voiding] = field(default_factory=dict)
    live_in_store: dict[str, bool] = field(default_factory=dict)

    @property
    def studied(self) -> list[Studied]:
        return [one for one in self.by_id.values() if isinstance(one, Studied)]

    @property
    def voided(self) -> set[str]:
        in_store = {uuid for uuid, live in self.live_in_store.items() if not live}
        return in_store | {one.target for one in self.by_id.values() if isinstance(one, Voiding)}

    def missing(self) -> list[Studied | Voiding]:
        """Return those that the store lacks, each void after its target."""
        revisions = {one.id: one.revision for one in self.studied}
        return sorted(
            (one for one in self.by_id.values() if one.id not in self.live_in_store),
            key=lambda one: (
                (one.revision, 0) if isinstance(one, Studied) else (revisions.get(one.target, 0), 1)
            ),
        )

    def emitted(self, before: EmittedTotal, *, voiding: bool) -> EmittedTotal:
        """Work out what was last emitted.

        Two stores may each have emitted a revision, and a crash may have parted a void from its successor.
        """
        studied, voided = self.studied, self.voided
        revision = max([before.revision, *(one.revision for one in studied)])
        newest = [one for one in studied if one.revision == revision]
        totals = {one.total_cs for one in newest} or {before.total_cs}
        durations = sum(one.duration_cs for one in studied if one.id not in voided)
        total = max(totals)
        adds_up = durations == total if voiding else durations >= total
        sound = len(totals) == 1 and adds_up and not any(one.id in voided for one in newest)
        spelling = newest[0].spelling if newest else before.spelling
        return EmittedTotal(revision, total if sound else _UNKNOWN_TOTAL, durations, spelling)


def import_statements(store: Store, *, voiding: bool) -> Iterator[int]:
    """Store the statements that only the sinks have. Yields how many, transaction by transaction."""
    key = (sightings.c.course, sightings.c.day, sightings.c.learner)
    query = select(*key).distinct().order_by(*key).limit(_DAYS_PER_TRANSACTION)
    days = [LearnerCourseDay(0, 0, 0)]
    while True:
        with store.write(exclusive=True) as db:
            following = db.execute(query.where(tuple_(*key) > astuple(days[-1])))
            if not (days := list(starmap(LearnerCourseDay, following))):
                return
            imported = _import(db, days, voiding)
        yield imported


def correct_queues(db: Connection, *, with_lrs: bool) -> None:
    """Take what a sink has off its queue. Only an LRS is sent again what it lacks: others expire data."""
    had = (statements.c.id == deliveries.c.statement) & _is_at(deliveries.c.sink)
    db.execute(delete(deliveries).where(exists().where(had).correlate(deliveries)))
    if with_lrs:
        lrs = literal(LrsSink.name)
        refused = exists().where(refusals.c.sink == lrs, refusals.c.statement == statements.c.id)
        queued = exists().where(deliveries.c.sink == lrs, deliveries.c.statement == statements.c.id)
        lost = select(lrs, statements.c.id, statements.c.course).where(statements.c.topic != 0)
        lost = lost.where(statements.c.body.is_not(None), ~_is_at(lrs), ~refused, ~queued)
        db.execute(insert(deliveries).from_select(list(deliveries.c), lost))


def _is_at(sink: ColumnElement[str]) -> ColumnElement[bool]:
    there = exists().where(sightings.c.sink == sink).correlate_except(sightings)
    hidden = (sink == LrsSink.name) & there.where(sightings.c.target == statements.c.uuid)
    return there.where(sightings.c.uuid == statements.c.uuid) | hidden


def _import(db: Connection, days: Sequence[LearnerCourseDay], voiding: bool) -> int:
    before, now = bulk.load(db, series, days, SeriesKey, EmittedTotal), now_us(db)
    rows: list[OutboxRow] = []
    emitted: dict[SeriesKey, EmittedTotal] = {}
    for key, found in _by_series(db, days).items():
        if not (missing := found.missing()):
            continue
        voided, of_series = found.voided, (key.course, key.day, key.learner, key.topic, key.in_class)
        for one in missing:
            duration_cs = one.duration_cs if isinstance(one, Studied) else None
            live = int(duration_cs is not None and one.id not in voided)
            rows.append(OutboxRow(one.id, one.body, *of_series, live, now, one.time_us, None, duration_cs))
        if ended := [uuid for uuid, live in found.live_in_store.items() if live and uuid in voided]:
            theirs = update(statements).filter_by(course=key.course, day=key.day, learner=key.learner)
            db.execute(theirs.where(statements.c.uuid.in_(ended)).values(live=0))
        emitted[key] = found.emitted(before.get(key, EmittedTotal()), voiding=voiding)
    enqueue(db, rows)
    bulk.save(db, series, emitted)
    schedule_statements(db, dict.fromkeys(map(course_day, emitted), now))
    return len(rows)


def _by_series(db: Connection, days: Sequence[LearnerCourseDay]) -> dict[SeriesKey, _SeriesStatements]:
    found: dict[SeriesKey, _SeriesStatements] = defaultdict(_SeriesStatements)
    in_sinks = bulk.select(db, sightings, days, FoundStatement)
    in_store = bulk.select(db, statements, days, StoredStatement)
    for row in in_store:
        found[row.series].live_in_store[row.uuid] = bool(row.live)
    # An LRS may respell a statement, so any other copy replaces the LRS's.
    copies = {
        (row.series, row.uuid): row.body for row in sorted(in_sinks, key=lambda r: r.sink != LrsSink.name)
    }
    kept = zip(in_store, bodies(db, in_store), strict=True)
    for (key, uuid), body in (copies | {(row.series, row.uuid): body for row, body in kept if body}).items():
        if one := recognise(body):
            found[key].by_id[uuid] = one
    return found
