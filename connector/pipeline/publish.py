"""Publish: sends outbox rows to a sink, in the order in which they were built."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import exists, select, update

from lector.adapters.sinks.base import MAX_BATCH, Sink, SinkUnavailable
from lector.connector.store import outbox
from lector.connector.store.database import Store
from lector.connector.store.locks import job_lock
from lector.connector.store.schema.outbox import deliveries, sinks
from lector.connector.store.shared_state import SharedValue, shared_value


@dataclass(frozen=True, slots=True)
class PublishedBatch:
    batch: Sequence[outbox.PendingDelivery]
    refused: Mapping[str, str]


def publish(store: Store, sink: Sink) -> Iterator[PublishedBatch]:
    """Send until nothing is left, yielding each batch. Raises SinkUnavailable, and drops no statement.

    Does nothing while another worker sends to this sink, or publishing is paused.
    """
    with store.read() as db:
        if not db.scalar(select(exists().where(deliveries.c.sink == sink.name))):
            return
    with job_lock(store, f"publish-{sink.name}") as locked:
        while locked and (batch := _next_batch(store, sink)):
            try:
                refused = sink.send([row.statement for row in batch])
            except SinkUnavailable as error:
                with store.write() as db:
                    db.execute(update(sinks).where(sinks.c.name == sink.name).values(error=str(error)))
                raise
            with store.write() as db:
                outbox.acknowledge(db, sink.name, batch, refused)
            yield PublishedBatch(batch, refused)


def _next_batch(store: Store, sink: Sink) -> list[outbox.PendingDelivery]:
    with store.read() as db:
        return (
            [] if shared_value(db, SharedValue.PUBLISHING_PAUSED) else outbox.queued(db, sink.name, MAX_BATCH)
        )
