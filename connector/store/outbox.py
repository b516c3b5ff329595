"""The outbox: serialised statements, and their delivery to each sink."""

from collections.abc import Collection, Mapping, Sequence
from itertools import starmap
from typing import NamedTuple

from msgspec.structs import astuple
from sqlalchemy import Connection, func, insert, literal, select

from lector.adapters.sinks.base import OutgoingStatement
from lector.adapters.xapi.outgoing.forms import FilledForm, filled_form
from lector.connector.store import bulk
from lector.connector.store.database import Store, is_postgres, now_us, upsert
from lector.connector.store.prepared import PreparedQuery
from lector.connector.store.rows import Row, StatementRow
from lector.connector.store.schema.events import learners
from lector.connector.store.schema.outbox import deliveries, refusals, sinks, statements
from lector.connector.store.statement_bodies import bodies, save_texts, text_id

_LAST_NUMBER = PreparedQuery(select(func.max(statements.c.id).label("number")))
_SINKS = PreparedQuery(select(sinks.c.name))


class OutboxRow(Row, frozen=True):
    """A new statement. `read_us` is the time of the last reading that it counts."""

    uuid: str
    body: bytes | FilledForm
    course: int
    day: int
    learner: int
    topic: int
    in_class: int
    live: int
    made_us: int
    read_us: int
    only_sink: str | None = None
    duration_cs: int | None = None


class _NewStatement(StatementRow, frozen=True):
    live: int
    made_us: int
    read_us: int
    only_sink: str | None
    duration_cs: int | None
    form: int | None
    actor: int | None


class StoredStatement(_NewStatement, frozen=True):
    """A row of `statements`, whose bytes `statement_bodies` gives."""

    id: int


class Delivery(Row, frozen=True):
    sink: str
    statement: int


class NewDelivery(Delivery, frozen=True):
    course: int


class _QueuedRow(Row, frozen=True):
    id: int
    learner: int
    read_us: int
    uuid: str
    form: int | None
    actor: int | None
    body: bytes


class PendingDelivery(NamedTuple):
    number: int
    read_us: int
    statement: OutgoingStatement


def enqueue(db: Connection, new: Sequence[OutboxRow]) -> None:
    """Add statements, which go to their sinks in this order."""
    if not (rows := _to_store(db, new)):
        return
    if is_postgres(db):
        # Other workers add rows meanwhile, so ours are known only by numbers that we take beforehand.
        take = select(func.nextval("statements_id_seq")).select_from(func.generate_series(1, len(rows)))
        numbers: Sequence[int] = sorted(db.scalars(take))
        numbered = [astuple(row) + id_ for row, id_ in zip(rows, zip(numbers), strict=True)]
        bulk.insert(db, statements, list(starmap(StoredStatement, numbered)))
    else:
        bulk.insert(db, statements, rows)
        last = _LAST_NUMBER.first(db).number
        numbers = range(last - len(rows) + 1, last + 1)
    due = [
        NewDelivery(sink, number, row.course)
        for (sink,) in _SINKS.rows(db)
        for number, row in zip(numbers, rows, strict=True)
        if row.only_sink in (None, sink)
    ]
    bulk.insert(db, deliveries, due)


def _to_store(db: Connection, new: Sequence[OutboxRow]) -> list[_NewStatement]:
    """Store the forms and actors of these statements, and return their rows."""
    rows, forms, actors = [], set(), set()
    for one in new:
        body, form, actor = one.body, None, None
        if isinstance(body, bytes):
            body = filled_form(one.uuid, body) or body
        if isinstance(body, FilledForm):
            forms.add(body.form)
            actors.add((one.learner, body.actor))
            form, actor = text_id(body.form), text_id(body.actor) if body.actor else None
            body = body.values
        rows.append(
            _NewStatement(
                *(one.uuid, body, one.course, one.day, one.learner, one.topic, one.in_class),
                *(one.live, one.made_us, one.read_us, one.only_sink, one.duration_cs, form, actor),
            )
        )
    save_texts(db, forms, actors)
    return rows


def register_sinks(store: Store, names: Collection[str]) -> None:
    """Add the sinks that are new, and queue for them every statement whose body is still kept."""
    with store.write(exclusive=True) as db:
        for name in set(names) - set(db.scalars(select(sinks.c.name))):
            db.execute(insert(sinks).values(name=name))
            kept = select(literal(name), *statements.c["id", "course"]).where(statements.c.body.is_not(None))
            kept = kept.where(func.coalesce(statements.c.only_sink, name) == name)
            db.execute(insert(deliveries).from_select(list(deliveries.c), kept))


def queued(db: Connection, numbers: Collection[int]) -> list[PendingDelivery]:
    """Load these statements for sending, the oldest first."""
    rows = sorted(bulk.select_by(db, statements.c.id, numbers, _QueuedRow))
    keys = bulk.lookup(db, learners.c.id, {row.learner for row in rows}, learners.c.key)
    return [
        PendingDelivery(row.id, row.read_us, OutgoingStatement(row.uuid, keys.get(row.learner, ""), body))
        for row, body in zip(rows, bodies(db, rows), strict=True)
    ]


def acknowledge(
    db: Connection, sink: str, batch: Sequence[PendingDelivery], refused: Mapping[str, str]
) -> None:
    """Record that a sink has answered for this batch, with its reason for each statement that it refused."""
    bulk.delete(db, deliveries, [Delivery(sink, row.number) for row in batch])
    # A reason may quote a learner who was erased while the batch was under way, so their statement is gone.
    numbers = [row.number for row in batch if row.statement.id in refused]
    for number, uuid in bulk.lookup(db, statements.c.id, numbers, statements.c.uuid).items():
        upsert(db, refusals, sink=sink, statement=number, reason=refused[uuid].replace("\0", ""))
    upsert(db, sinks, name=sink, error=None, sent_us=now_us(db))
