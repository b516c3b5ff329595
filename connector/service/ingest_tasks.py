"""Ingest from Kafka."""

import time
from collections.abc import Sequence

import structlog

from lector.adapters.kafka.consumer import Batch, OffsetGap
from lector.adapters.kafka.source import KafkaSource
from lector.adapters.lrs.source import LrsSource
from lector.adapters.xapi.parser import StatementParser
from lector.connector.pipeline.ingest import offset_gaps
from lector.connector.pipeline.ingest.stage import BATCH, ingest
from lector.connector.service.context import ServiceContext
from lector.connector.store import checkpoints
from lector.connector.store.database import Store
from lector.connector.store.locks import job_lock
from lector.scoring.errors import LectorError

_POLL_S = 0.5
_HEARTBEAT_S = 5
_JOINING_S = 10
_NOTICES = {
    "retention": "Kafka deleted records before they were read; `lector backfill` can take them from an LRS",
    "behind": f"Publishing is held: {offset_gaps.RESTORED}",
    "reset": "A partition ends before our offset, as in a recreated topic; reading it from its start",
}

log = structlog.get_logger()


class KafkaIngestTask:
    name = "kafka"

    def __init__(self, worker: ServiceContext) -> None:
        self._worker = worker
        self._id = f"{worker.name}:{self.name}"
        self._feed = KafkaSource(worker.settings.kafka, self._stored_offsets)
        self._reader = StatementParser(worker.settings.readers)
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
            checkpoints.sign_off(db, self._id)

    def _store(self, batch: Batch, lag: int) -> None:
        # Before the batch is stored, since its offsets would cover the traces.
        heed(self._worker.store, batch.gaps)
        outcomes = batch.parse(self._reader, self._worker.store.clock())
        position = checkpoints.Checkpoint(self.name, batch.offsets, worker=self._id, lag=lag)
        self._worker.metrics.took(self.name, ingest(self._worker.store, outcomes, position), lag)
        self._saved_at = time.monotonic()

    def _stored_offsets(self) -> dict[tuple[str, int], int]:
        with self._worker.store.read() as db:
            return checkpoints.stored_offsets(db)


def heed(store: Store, notices: Sequence[OffsetGap]) -> None:
    if notices:
        with store.write(exclusive=True) as db:
            offset_gaps.note(db, notices)
    for one in notices:
        span = {"from_offset": one.from_offset, "to_offset": one.to_offset}
        log.error(_NOTICES[one.kind], topic=one.topic, partition=one.partition, **span)


class LrsIngestTask:
    """One worker polls at a time."""

    name = "lrs-source"

    def __init__(self, worker: ServiceContext) -> None:
        self._worker = worker
        self._id = f"{worker.name}:{self.name}"
        self._feed = LrsSource(worker.settings.lrs_source)
        self._reader = StatementParser(worker.settings.readers)

    def step(self) -> float:
        with job_lock(self._worker.store, self.name) as held:
            if held:
                self._poll()
        return self._worker.settings.lrs_source.poll_interval_s

    def close(self) -> None:
        self._feed.close()
        with self._worker.store.write() as db:
            checkpoints.sign_off(db, self._id)

    def _poll(self) -> None:
        with self._worker.store.read() as db:
            start = checkpoints.stored_cursor(db, self.name)
        taken = 0
        for page, cursor in self._feed.poll(start):
            taken += len(page)
            # An LRS does not say how much is left, so a long poll counts as a backlog.
            backlog = taken >= checkpoints.BACKLOG
            self._store(
                page, checkpoints.Checkpoint(self.name, {}, cursor, self._id if backlog else None, taken)
            )
            if not self._worker.supervisor.should_continue():
                return
        self._store([], checkpoints.Checkpoint(self.name, worker=self._id))

    def _store(self, page: list[bytes], position: checkpoints.Checkpoint) -> None:
        now = self._worker.store.clock()
        outcomes = [outcome for body in page for outcome in self._reader.read(body, self.name, now)]
        self._worker.metrics.took(self.name, ingest(self._worker.store, outcomes, position), 0)
