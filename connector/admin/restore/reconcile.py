"""Makes the store's record of what was told agree with the sightings. Repeating it changes nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, Connection, delete, exists, insert, literal, select, tuple_, update

from lector.adapters.lrs.sink import LrsSink
from lector.adapters.xapi.outgoing.parser import Studied, Voiding, recognise
from lector.connector.admin.restore.sink_scan import SERIES
from lector.connector.pipeline.derive.totals import CELL, announce, stored
from lector.connector.store import bulk
from lector.connector.store.bulk import Row
from lector.connector.store.database import Store, now_us
from lector.connector.store.outbox import OutboxRow, enqueue
from lector.connector.store.schema.outbox import deliveries, refusals, series, statements
from lector.connector.store.schema.recovery import sightings
from lector.connector.store.schema.times import topic_times
from lector.scoring.reading.increments import EmittedTotal

_CELLS_PER_TRANSACTION = 200
_UNTOLD = -1
"""No real total equals it, so the series gets another statement."""


@dataclass(slots=True)
class _History:
    """One series' statements, wherever they were found."""

    by_id: dict[str, Studied | Voiding] = field(default_factory=dict)
    live_in_store: dict[str, bool] = field(default_factory=dict)

    @property
    def studied(self) -> list[Studied]:
        return [one for one in self.by_id.values() if isinstance(one, Studied)]

    @property
    def voided(self) -> set[str]:
        retired = {uuid for uuid, live in self.live_in_store.items() if not live}
        return retired | {one.target for one in self.by_id.values() if isinstance(one, Voiding)}

    def unknown(self) -> list[Studied | Voiding]:
        """Those that the store lacks, each void after its target."""
        revisions = {one.id: one.revision for one in self.studied}
        return sorted(
            (one for one in self.by_id.values() if one.id not in self.live_in_store),
            key=lambda one: (
                (one.revision, 0) if isinstance(one, Studied) else (revisions.get(one.target, 0), 1)
            ),
        )

    def told(self, before: EmittedTotal, *, voiding: bool) -> EmittedTotal:
        """Two stores may each have told a revision, and a crash may have parted a void from its successor."""
        studied, voided = self.studied, self.voided
        revision = max([before.revision, *(one.revision for one in studied)])
        newest = [one for one in studied if one.revision == revision]
        totals = {one.total_cs for one in newest} or {before.total_cs}
        durations = sum(one.duration_cs for one in studied if one.id not in voided)
        total = max(totals)
        adds_up = durations == total if voiding else durations >= total
        sound = len(totals) == 1 and adds_up and not any(one.id in voided for one in newest)
        return EmittedTotal(revision, total if sound else _UNTOLD, durations)


def adopt_sightings(store: Store, *, voiding: bool) -> Iterator[int]:
    """Yields how many statements the store lacked, transaction by transaction."""
    cell = [sightings.c[name] for name in CELL.split()]
    query = select(*cell).distinct().order_by(*cell).limit(_CELLS_PER_TRANSACTION)
    cells: list[Row] = [(0, 0, 0)]
    while True:
        with store.write(exclusive=True) as db:
            if not (cells := list(map(tuple, db.execute(query.where(tuple_(*cell) > cells[-1]))))):
                return
            adopted = _adopt(db, cells, voiding)
        yield adopted


def settle_queues(db: Connection, *, with_lrs: bool) -> None:
    """Nothing is sent to a sink that has it. Only an LRS is sent again what it lacks: the others forget."""
    had = (statements.c.id == deliveries.c.statement) & _is_at(deliveries.c.sink)
    db.execute(delete(deliveries).where(exists().where(had).correlate(deliveries)))
    if with_lrs:
        lrs = literal(LrsSink.name)
        refused = exists().where(refusals.c.sink == lrs, refusals.c.statement == statements.c.id)
        queued = exists().where(deliveries.c.sink == lrs, deliveries.c.statement == statements.c.id)
        lost = select(lrs, statements.c.id).where(statements.c.topic != 0, statements.c.body.is_not(None))
        lost = lost.where(~_is_at(lrs), ~refused, ~queued)
        db.execute(insert(deliveries).from_select(["sink", "statement"], lost))


def _is_at(sink: ColumnElement[str]) -> ColumnElement[bool]:
    there = exists().where(sightings.c.sink == sink).correlate_except(sightings)
    hidden = (sink == LrsSink.name) & there.where(sightings.c.target == statements.c.uuid)
    return there.where(sightings.c.uuid == statements.c.uuid) | hidden


def _adopt(db: Connection, cells: Sequence[Row], voiding: bool) -> int:
    before, now = stored(db, series, CELL, cells), now_us(db)
    frozen: list[OutboxRow] = []
    told: list[Row] = []
    totals: list[Row] = []
    for key, history in _histories(db, cells).items():
        if not (unknown := history.unknown()):
            continue
        course, day, learner, topic, in_class = key
        voided = history.voided
        for one in unknown:
            live = int(isinstance(one, Studied) and one.id not in voided)
            frozen.append(
                OutboxRow(one.id, one.body, course, day, learner, topic, in_class, live, now, one.time_us)
            )
        if retired := [uuid for uuid, live in history.live_in_store.items() if live and uuid in voided]:
            theirs = update(statements).filter_by(course=course, day=day, learner=learner)
            db.execute(theirs.where(statements.c.uuid.in_(retired)).values(live=0))
        after = history.told(EmittedTotal(*before.get(key, ())), voiding=voiding)
        told.append((*key, after.revision, after.total_cs, after.durations_cs))
        # A series without reading in this store has to fall to zero.
        totals.append((*key, 0, unknown[-1].time_us, max((one.matrix for one in history.studied), default=1)))
    enqueue(db, frozen)
    bulk.upsert(db, series, told)
    bulk.insert(db, topic_times, totals, conflict="DO NOTHING")
    announce(db, {row[:3]: now for row in told})
    return len(frozen)


def _histories(db: Connection, cells: Sequence[Row]) -> dict[Row, _History]:
    histories: dict[Row, _History] = defaultdict(_History)
    key = " ".join(SERIES)
    sighted = bulk.select(db, sightings, CELL, cells, columns=f"sink uuid body {key}")
    # An LRS may respell a statement, so another copy is preferred.
    bodies = [row[1:] for row in sorted(sighted, key=lambda row: row[0] != LrsSink.name)]
    for live, *row in bulk.select(db, statements, CELL, cells, columns=f"live uuid body {key}"):
        histories[tuple(row[2:])].live_in_store[row[0]] = bool(live)
        bodies.append(tuple(row))
    for (uuid, *of), body in {(uuid, *of): body for uuid, body, *of in bodies if body}.items():
        if one := recognise(body):
            histories[tuple(of)].by_id[uuid] = one
    return histories
