"""Records that we rejected, and statements that a sink refused."""

from collections.abc import Iterator

from sqlalchemy import Connection, select

from lector.connector.store.schema.events import rejects
from lector.connector.store.schema.outbox import refusals, statements


def rejected_rows(db: Connection) -> Iterator[tuple[str, str, str]]:
    query = select(rejects.c.source, rejects.c.reason, rejects.c.record).order_by(rejects.c.id)
    for source, reason, record in db.execute(query.execution_options(yield_per=20)):
        yield source, reason, _text(record)


def refused_rows(db: Connection) -> Iterator[tuple[str, str, str, str]]:
    query = select(refusals.c.sink, statements.c.uuid, refusals.c.reason, statements.c.body)
    query = query.join(statements, statements.c.id == refusals.c.statement).order_by(statements.c.id)
    for sink, uuid, reason, body in db.execute(query.execution_options(yield_per=500)):
        yield sink, uuid, reason, _text(body or b"")


def _text(record: bytes) -> str:
    return record.decode(errors="backslashreplace").replace("\0", "\\x00")
