"""The tasks that ingest from Kafka and from an LRS."""

import time
from collections.abc import Sequence
from functools import partial

import structlog

from lector.adapters.kafka.consumer import Batch, OffsetGap
from lector.adapters.kafka.source import KafkaSource
from lector.adapters.lrs.source import LrsSource
from lector.adapters.xapi.parser import StatementParser
from lector.connector.pipeline.ingest import event_sources, offset_gaps
from lector.connector.pipeline.ingest.stage import BATCH, ingest
from lector.connector.service.context import ServiceContext
from lector.connector.store.checkpoints import BACKLOG, Checkpoint
from lector.connector.store.database import Store
from lector.connector.store.locks import job_lock
from lector.scoring.errors import LectorError

_POLL_S, _INTERVAL_S = 0.5, 0.5
_HEARTBEAT_S = 5
_JOINING_S = 10
_GAP_MESSAGES = {
    "retention": "Kafka deleted records before they were read; `lector backfill` can take them from an LRS",
    "behind": f"Publishing is paused: {offset_gaps.RESTORED}",
    "reset": "A partition ends before our offset, as in a recreated topic; reading it from its start",
}

log = structlog.get_logger()


class KafkaIngestTask:
    name = "kafka"

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._id = f"{context.name}:{self.name}"
        self._source = KafkaSource(
            context.settings.kafka, partial(event_sources.stored_offsets, context.store)
        )
        self._parser = StatementParser(context.settings.readers)
        self._saved_at = 0.0
        self._in_group_at = time.monotonic()

    def step(self) -> float:
        batch = self._source.poll(BATCH, _POLL_S)
        lag = self._source.lag()
        if lag is None and not batch.offsets:
            if time.monotonic() - self._in_group_at > _JOINING_S:
                raise LectorError("not in Kafka's consumer group; `lector doctor` checks the connection")
            return 0
        self._in_group_at = time.monotonic()
        if batch.offsets or time.monotonic() - self._saved_at > _HEARTBEAT_S:
            try:
                self._store(batch, lag or 0)
            except LectorError:
                self._source.rewind()
                raise
            self._source.commit(batch)
        return 0 if len(batch.records) + (lag or 0) >= BACKLOG else self._context.pace.pause(_INTERVAL_S)

    def close(self) -> None:
        self._source.close()
        event_sources.sign_off(self._context.store, self._id)

    def _store(self, batch: Batch, lag: int) -> None:
        store = self._context.store
        # The gaps come first, because storing the batch's offsets would hide them.
        report_gaps(store, batch.gaps)
        records = batch.parse(self._parser, store.clock())
        checkpoint = Checkpoint(self.name, batch.offsets, worker=self._id, lag=lag)
        self._context.metrics.ingested(self.name, ingest(store, records, checkpoint), lag)
        self._saved_at = time.monotonic()


def report_gaps(store: Store, gaps: Sequence[OffsetGap]) -> None:
    event_sources.record_gaps(store, gaps)
    for one in gaps:
        span = {"from_offset": one.from_offset, "to_offset": one.to_offset}
        log.error(_GAP_MESSAGES[one.kind], topic=one.topic, partition=one.partition, **span)


class LrsIngestTask:
    """Polls the source LRS. Only one worker polls at a time."""

    name = event_sources.LRS_SOURCE

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._id = f"{context.name}:{self.name}"
        self._source = LrsSource(context.settings.lrs_source)
        self._parser = StatementParser(context.settings.readers)

    def step(self) -> float:
        context = self._context
        with job_lock(context.store, self.name) as locked:
            if locked:
                for counts in event_sources.poll_lrs(context.store, self._source, self._parser, self._id):
                    context.metrics.ingested(self.name, counts, 0)
                    if not context.supervisor.should_continue():
                        break
        return context.settings.lrs_source.poll_interval_s

    def close(self) -> None:
        self._source.close()
        event_sources.sign_off(self._context.store, self._id)
