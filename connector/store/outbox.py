"""Frozen statements, and their delivery to each sink."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, func, insert, literal, select

from lector.adapters.sinks.base import OutgoingStatement
from lector.connector.store import bulk
from lector.connector.store.database import Store, is_postgres, now_us
from lector.connector.store.schema.events import learners
from lector.connector.store.schema.outbox import deliveries, refusals, sinks, statements


class OutboxRow(NamedTuple):
    """A new row of `statements`. `read_us` is the time of the last reading that it tells of."""

    uuid: str
    body: bytes
    course: int
    day: int
    learner: int
    topic: int
    in_class: int
    live: int
    made_us: int
    read_us: int
    only_sink: str | None = None


class PendingDelivery(NamedTuple):
    number: int
    read_us: int
    statement: OutgoingStatement


def enqueue(db: Connection, frozen: Sequence[OutboxRow]) -> None:
    """Add statements, to go to their sinks in this order."""
    if not frozen:
        return
    columns = " ".join(OutboxRow._fields)
    if is_postgres(db):
        # Other workers add rows meanwhile, so ours are known only by numbers that we take beforehand.
        take = select(func.nextval("statements_id_seq")).select_from(func.generate_series(1, len(frozen)))
        numbers: Sequence[int] = sorted(db.scalars(take))
        bulk.insert(
            db,
            statements,
            [(n, *row) for n, row in zip(numbers, frozen, strict=True)],
            columns=f"id {columns}",
        )
    else:
        bulk.insert(db, statements, frozen, columns=columns)
        last = db.execute(select(func.max(statements.c.id))).scalar_one()
        numbers = range(last - len(frozen) + 1, last + 1)
    due = [
        (sink, number)
        for sink in db.scalars(select(sinks.c.name)).all()
        for number, row in zip(numbers, frozen, strict=True)
        if row.only_sink in (None, sink)
    ]
    bulk.insert(db, deliveries, due)


def register_sinks(store: Store, names: Collection[str]) -> None:
    """A sink that is new gets every statement whose body is still kept."""
    with store.write(exclusive=True) as db:
        for name in set(names) - set(db.scalars(select(sinks.c.name))):
            db.execute(insert(sinks).values(name=name))
            kept = select(literal(name), statements.c.id).where(statements.c.body.is_not(None))
            kept = kept.where(func.coalesce(statements.c.only_sink, name) == name)
            db.execute(insert(deliveries).from_select(["sink", "statement"], kept))


def queued(db: Connection, sink: str, limit: int) -> list[PendingDelivery]:
    first = select(deliveries.c.statement).filter_by(sink=sink).order_by(deliveries.c.statement).limit(limit)
    query = (
        select(statements.c.id, statements.c.read_us, statements.c.uuid, learners.c.key, statements.c.body)
        .outerjoin(learners, learners.c.id == statements.c.learner)
        .where(statements.c.id.in_(first.scalar_subquery()))
        .order_by(statements.c.id)
    )
    return [
        PendingDelivery(n, read_us, OutgoingStatement(uuid, key or "", body))
        for n, read_us, uuid, key, body in db.execute(query)
    ]


def acknowledge(
    db: Connection, sink: str, batch: Sequence[PendingDelivery], refused: Mapping[str, str]
) -> None:
    """Note that the sink has answered for this batch."""
    bulk.delete(db, deliveries, "sink statement", [(sink, row.number) for row in batch])
    reasons = [(row.number, refused[row.statement.id]) for row in batch if row.statement.id in refused]
    # A reason may quote a learner who was erased while the batch was under way.
    kept = set(bulk.select(db, statements, "id", [(number,) for number, _ in reasons], columns="id"))
    bulk.upsert(db, refusals, [(sink, n, reason.replace("\0", "")) for n, reason in reasons if (n,) in kept])
    bulk.upsert(db, sinks, [(sink, None, now_us(db))])
