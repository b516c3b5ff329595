"""Retries rejected records and refused statements, and gives up on a sink that is no longer used."""

from sqlalchemy import bindparam, delete, func, select, update

from lector.adapters.parsed_records import ParsedRecord, Rejected
from lector.adapters.xapi.outgoing.base import is_void
from lector.adapters.xapi.parser import StatementParser
from lector.connector.config.settings import Settings
from lector.connector.pipeline.ingest.stage import IngestCounts, ingest
from lector.connector.pipeline.sinks import configured_sinks
from lector.connector.store import bulk
from lector.connector.store.checkpoints import Checkpoint
from lector.connector.store.database import Store
from lector.connector.store.outbox import Delivery, NewDelivery
from lector.connector.store.schema.events import rejects
from lector.connector.store.schema.outbox import deliveries, refusals, sinks, statements
from lector.connector.store.statement_bodies import bodies
from lector.scoring.errors import UsageError

_BATCH, _BATCH_BYTES = 2000, 16 * 2**20
# Read again, the start of such a record would get a wrong reason, or count in part.
_CUT_SHORT = rejects.c.reason.endswith("only its start is kept")


def retry_rejects(store: Store, parser: StatementParser) -> IngestCounts:
    """Parse the rejected records again. Each is deleted once its events are stored, or else keeps its age."""
    with store.read() as db:
        last = db.scalar(select(func.max(rejects.c.id))) or 0
        counts = IngestCounts(rejected=db.scalar(select(func.count()).where(_CUT_SHORT)) or 0)
    after = 0
    while batch := _next_rejects(store, after, last):
        records: list[ParsedRecord] = []
        reasons: dict[int, str] = {}
        for number, old in batch.items():
            found = parser.read(old.record, old.source, store.clock(), old.fallback_us)
            records += found
            for again in found:
                if isinstance(again, Rejected) and again.record == old.record:
                    reasons[number] = again.reason
        counts += ingest(store, records, Checkpoint("retry"))
        with store.write() as db:
            db.execute(delete(rejects).where(rejects.c.id.in_(batch.keys() - reasons)))
            if reasons:
                change = update(rejects).filter_by(id=bindparam("number")).values(reason=bindparam("why"))
                db.execute(
                    change, [{"number": n, "why": why.replace("\0", "")} for n, why in reasons.items()]
                )
        after = max(batch)
    return counts


def requeue_refused(store: Store) -> int:
    """Queue refused statements again, except those voided since, and return how many."""
    query = select(refusals.c.sink, statements).join(statements, statements.c.id == refusals.c.statement)
    queued = 0
    while True:
        with store.write(exclusive=True) as db:
            if not (rows := db.execute(query.limit(_BATCH)).all()):
                return queued
            due = [
                NewDelivery(row.sink, row.id, row.course)
                for row, body in zip(rows, bodies(db, rows), strict=True)
                if row.live or not row.topic or is_void(body)
            ]
            queued += bulk.insert(db, deliveries, due, skip_existing=True)
            bulk.delete(db, refusals, [Delivery(row.sink, row.id) for row in rows])


def _next_rejects(store: Store, after: int, last: int) -> dict[int, Rejected]:
    query = select(rejects).where(rejects.c.id > after, rejects.c.id <= last, ~_CUT_SHORT)
    batch: dict[int, Rejected] = {}
    size = 0
    with store.read() as db, db.execute(query.order_by("id").execution_options(yield_per=20)) as rows:
        for row in rows:
            batch[row.id] = Rejected(row.source, row.reason, row.record, row.fallback_us)
            size += len(row.record)
            if len(batch) == _BATCH or size > _BATCH_BYTES:
                break
    return batch


def retire_sink(store: Store, settings: Settings, name: str) -> int:
    """Delete a sink and its queue, and return how many statements it lacked. If used again, it is new."""
    if name in [sink.name for sink in configured_sinks(settings)]:
        raise UsageError(f"the settings still name the {name} sink; take it out of every worker's first")
    with store.write(exclusive=True) as db:
        if name not in (known := db.scalars(select(sinks.c.name).order_by("name")).all()):
            raise UsageError(f"the store has no sink of this name; it has {', '.join(known) or 'none'}")
        db.execute(delete(sinks).filter_by(name=name))
        return sum(
            db.execute(delete(table).filter_by(sink=name)).rowcount for table in (deliveries, refusals)
        )
