"""Reads events from Kafka in batches, for as long as the service runs."""

import time
from contextlib import suppress

import structlog
from kafka.errors import KafkaError, KafkaTimeoutError

from lector.adapters.kafka.connection import explained, missing_topic, partition_counts
from lector.adapters.kafka.consumer import Batch, GroupConsumer, StoredOffsets
from lector.adapters.kafka.settings import KafkaSettings
from lector.scoring.errors import LectorError

MAX_BATCH_BYTES = 32 * 2**20
_FIRST_STEP = 16
_MAX_STEP = 1000
_STEP_WAIT_S = 0.25
_RECONNECT_WAIT_S = 1.0

log = structlog.get_logger()


class _StoreFailed(Exception):
    """Carries the store's own error past the handling of Kafka's."""


class KafkaSource:
    """Polls Kafka for one thread, which stores each batch, or calls `rewind`, before it polls again.

    Our database decides where reading starts: `stored` gives its next offset for each (topic, partition).
    The group's offsets are only for monitoring, and for detecting a restored backup.
    """

    def __init__(self, settings: KafkaSettings, stored: StoredOffsets) -> None:
        self._settings = settings
        self._stored = stored
        self._consumer: GroupConsumer | None = None
        self._reconnect_at = 0.0

    def poll(self, max_records: int, timeout_s: float) -> Batch:
        """Wait about `timeout_s` for a first record, then gathers until full or drained.

        Trouble with Kafka is logged and gives an empty batch. Only what `stored` raises comes through.
        """
        if (pause_s := self._reconnect_at - time.monotonic()) > 0:
            time.sleep(min(pause_s, timeout_s))
            return Batch()
        try:
            with explained(self._settings):
                self._consumer = self._consumer or self._join()
                return self._gather(self._consumer, max_records, time.monotonic() + timeout_s)
        except _StoreFailed as failure:
            raise failure.args[0] from None
        except LectorError as error:
            log.warning("Kafka cannot be read; trying again", problem=str(error))
            # A member that cannot say goodbye would hold its partitions for a whole session timeout.
            if isinstance(error.__cause__, KafkaTimeoutError):
                self.rewind()
            else:
                self.close()
            self._reconnect_at = time.monotonic() + _RECONNECT_WAIT_S
            return Batch()

    def commit(self, batch: Batch) -> None:
        """Commit a stored batch's offsets to the group. A failure, such as lost membership, costs nothing."""
        if self._consumer:
            with suppress(KafkaError, OSError):
                self._consumer.commit(batch.offsets)

    def rewind(self) -> None:
        """Make the next poll start again at the stored offsets."""
        if self._consumer:
            self._consumer.rewind()

    def lag(self) -> int | None:
        """Count the records not yet polled in our partitions, as last heard. None until we have joined."""
        return self._consumer.lag() if self._consumer else None

    def close(self) -> None:
        consumer, self._consumer = self._consumer, None
        if consumer:
            with suppress(KafkaError, OSError):
                consumer.close()

    def _join(self) -> GroupConsumer:
        missing = sorted(set(self._settings.topics) - set(partition_counts(self._settings)))
        if len(missing) == len(set(self._settings.topics)):
            raise LectorError(missing_topic(", ".join(missing)))
        for name in missing:
            log.warning("A topic is missing; reading the others", problem=missing_topic(name))
        return GroupConsumer(self._settings)

    def _gather(self, consumer: GroupConsumer, max_records: int, deadline: float) -> Batch:
        batch, size, step, drained = Batch(), 0, _FIRST_STEP, 0
        while len(batch.records) < max_records and size < MAX_BATCH_BYTES:
            if consumer.must_seek:
                batch, size = consumer.seek(self._stored_offsets), 0
            wait_s = _STEP_WAIT_S if batch.records else min(max(deadline - time.monotonic(), 0), _STEP_WAIT_S)
            records = consumer.read(batch, min(step, max_records - len(batch.records)), wait_s)
            if consumer.must_seek:
                batch, size = Batch(), 0
            if records:
                # Steps are sized by the records seen, since compression hides how much a fetch holds.
                added = sum([record.serialized_value_size for record in records]) + 1
                size += added
                step = max(1, min(_MAX_STEP, (MAX_BATCH_BYTES - size) * len(records) // added))
                # The first fetch was sent in the last poll, so it knows nothing of what has come since.
                drained += not consumer.lag()
            if drained == 2 or (not records and (batch.records or time.monotonic() >= deadline)):
                break
        return batch

    def _stored_offsets(self) -> dict[tuple[str, int], int]:
        try:
            return dict(self._stored())
        except Exception as error:
            raise _StoreFailed(error) from error
