"""Ingest from Kafka."""

import time
from collections.abc import Sequence

import structlog

from lector.adapters.kafka.feed import Batch, KafkaFeed, Notice
from lector.adapters.xapi.reader import StatementReader
from lector.connector.recovery import gaps
from lector.connector.service.worker import Worker
from lector.connector.stages.ingest import BATCH, ingest
from lector.connector.store import feeds
from lector.connector.store.database import Store
from lector.connector.store.state import now_us
from lector.scoring.errors import LectorError

_POLL_S = 0.5
_HEARTBEAT_S = 5
_JOINING_S = 10
_NOTICES = {
    "retention": "Kafka deleted records before they were read; `lector backfill` can take them from an LRS",
    "behind": f"Publishing is held: {gaps.RESTORED}",
    "reset": "A partition ends before our offset, as in a recreated topic; reading it from its start",
}

log = structlog.get_logger()


class KafkaIntake:
    name = "kafka"

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._id = f"{worker.name}:{self.name}"
        self._feed = KafkaFeed(worker.settings.kafka, self._stored_offsets)
        self._reader = StatementReader(worker.settings.readers)
        self._saved_at = 0.0
        self._placed_at = time.monotonic()

    def step(self) -> float:
        batch = self._feed.poll(BATCH, _POLL_S)
        lag = self._feed.lag()
        if lag is None and not batch.offsets:
            if time.monotonic() - self._placed_at > _JOINING_S:
                raise LectorError("not in Kafka's consumer group; `lector doctor` checks the connection")
            return 0
        self._placed_at = time.monotonic()
        if batch.offsets or time.monotonic() - self._saved_at > _HEARTBEAT_S:
            try:
                self._store(batch, lag or 0)
            except LectorError:
                self._feed.rewind()
                raise
            self._feed.commit(batch)
        return 0

    def close(self) -> None:
        self._feed.close()
        with self._worker.store.write() as db:
            feeds.sign_off(db, self._id)

    def _store(self, batch: Batch, lag: int) -> None:
        # Before the batch is stored, since its offsets would cover the traces.
        heed(self._worker.store, batch.notices)
        outcomes = batch.outcomes(self._reader, now_us())
        position = feeds.Position(self.name, batch.offsets, worker=self._id, lag=lag)
        self._worker.metrics.took(self.name, ingest(self._worker.store, outcomes, position), lag)
        self._saved_at = time.monotonic()

    def _stored_offsets(self) -> dict[tuple[str, int], int]:
        with self._worker.store.read() as db:
            return feeds.stored_offsets(db)


def heed(store: Store, notices: Sequence[Notice]) -> None:
    if notices:
        with store.write(alone=True) as db:
            gaps.note(db, notices)
    for one in notices:
        span = {"from_offset": one.from_offset, "to_offset": one.to_offset}
        log.error(_NOTICES[one.kind], topic=one.topic, partition=one.partition, **span)
