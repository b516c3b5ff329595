"""Publish: sends outbox rows to a sink. A learner's statements of one course keep their order."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from sqlalchemy import exists, select, update

from lector.adapters.sinks.base import Batching, Sink, SinkUnavailable
from lector.connector.store import delivery_order, outbox
from lector.connector.store.database import Store
from lector.connector.store.locks import job_lock
from lector.connector.store.outbox import PendingDelivery
from lector.connector.store.schema.outbox import deliveries, sinks
from lector.connector.store.shared_state import SharedValue, shared_value


@dataclass(frozen=True, slots=True)
class PublishedBatch:
    batch: Sequence[PendingDelivery]
    refused: Mapping[str, str]


def publish(store: Store, sink: Sink) -> Iterator[PublishedBatch]:
    """Send until nothing is left, yielding each batch. Raises SinkUnavailable, and drops no statement.

    Does nothing while another worker sends to this sink, or publishing is paused.
    """
    with store.read() as db:
        if not db.scalar(select(exists().where(deliveries.c.sink == sink.name))):
            return
    with job_lock(store, f"publish-{sink.name}") as locked:
        while locked and (batches := _packed(_next_statements(store, sink), sink.batching)):
            yield from _send_together(store, sink, batches)


def _next_statements(store: Store, sink: Sink) -> list[PendingDelivery]:
    choose = delivery_order.in_turn if sink.batching.courses_in_turn else delivery_order.oldest
    with store.read() as db:
        if shared_value(db, SharedValue.PUBLISHING_PAUSED):
            return []
        return outbox.queued(db, choose(db, sink.name, sink.batching.size * sink.batching.at_once))


def _packed(rows: list[PendingDelivery], batching: Batching) -> list[list[PendingDelivery]]:
    """Pack rows into batches that have no learner in common. What does not fit stays in the queue."""
    if len(rows) <= batching.size:
        return [rows] if rows else []
    by_learner = defaultdict(list)
    for row in rows:
        by_learner[row.statement.key].append(row)
    batches: list[list[PendingDelivery]] = [[] for _ in range(batching.at_once)]
    for theirs in sorted(by_learner.values(), key=len, reverse=True):
        emptiest = min(batches, key=len)
        emptiest += theirs[: batching.size - len(emptiest)]
    return list(filter(None, batches))


def _send_together(
    store: Store, sink: Sink, batches: Sequence[Sequence[PendingDelivery]]
) -> Iterator[PublishedBatch]:
    """Send these batches at the same time. Those that arrive are acknowledged, even if another fails."""
    with ThreadPoolExecutor(len(batches)) as pool:
        replies = [pool.submit(sink.send, [row.statement for row in batch]) for batch in batches]
    sent, failures = [], []
    for batch, reply in zip(batches, replies, strict=True):
        try:
            sent.append(PublishedBatch(batch, reply.result()))
        except SinkUnavailable as error:
            failures.append(error)
    with store.write() as db:
        if sent:
            refused = {key: reason for one in sent for key, reason in one.refused.items()}
            outbox.acknowledge(db, sink.name, [row for one in sent for row in one.batch], refused)
        if failures:
            db.execute(update(sinks).where(sinks.c.name == sink.name).values(error=str(failures[0])))
    yield from sent
    if failures:
        raise max(failures, key=lambda error: error.retry_after_s or 0)
