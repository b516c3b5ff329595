"""Reads as a member of the consumer group, always starting from the checkpoints in our database."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

from kafka import ConsumerRebalanceListener, KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord
from kafka.errors import KafkaTimeoutError, OffsetOutOfRangeError

from lector.adapters.kafka.connection import client_options
from lector.adapters.kafka.settings import KafkaSettings
from lector.adapters.parsed_records import ParsedRecord
from lector.adapters.xapi.parser import StatementParser
from lector.scoring.errors import LectorError

StoredOffsets = Callable[[], Mapping[tuple[str, int], int]]

_GROUP_TIMEOUT_MS = 3000


@dataclass(frozen=True, slots=True)
class OffsetGap:
    """A jump in a partition: reading was expected to go on at `from_offset`, but does so at `to_offset`.

    retention: the records between were deleted unread.
    behind: the group had read further than our database knows, as after a restored backup.
    reset: the partition ends before our offset, as in a recreated topic, and is read from its start.
    """

    kind: Literal["retention", "behind", "reset"]
    topic: str
    partition: int
    from_offset: int
    to_offset: int


def starting_point(
    partition: tuple[str, int], *, stored: int | None, committed: int | None, earliest: int, end: int
) -> tuple[int, list[OffsetGap]]:
    if stored is None:
        return earliest, []
    if stored > end:
        return earliest, [OffsetGap("reset", *partition, stored, earliest)]
    gaps = []
    if committed is not None and committed > stored:
        gaps.append(OffsetGap("behind", *partition, committed, stored))
    if stored < earliest:
        gaps.append(OffsetGap("retention", *partition, stored, earliest))
    return max(stored, earliest), gaps


@dataclass(frozen=True, slots=True)
class Batch:
    """What one poll read. Store it in one transaction, also when it has offsets or gaps but no records.

    `offsets` are the next to read. They fall only with a "reset" gap. No record's value is None.
    """

    records: list[ConsumerRecord] = field(default_factory=list)
    offsets: dict[tuple[str, int], int] = field(default_factory=dict)
    gaps: list[OffsetGap] = field(default_factory=list)

    def parse(self, parser: StatementParser, now_us: int) -> list[ParsedRecord]:
        read = parser.read
        parsed: list[ParsedRecord] = []
        for record in self.records:
            source = f"kafka:{record.topic}:{record.partition}:{record.offset}"
            stamp_us = record.timestamp * 1000 if record.timestamp > 0 else None
            parsed += read(record.value, source, now_us, stamp_us)
        return parsed


class GroupConsumer(ConsumerRebalanceListener):  # type: ignore[misc]
    """One group member. Raises the client's errors. While `must_seek`, it pauses; drop unstored batches."""

    def __init__(self, settings: KafkaSettings) -> None:
        self.must_seek = False
        self._ends: dict[TopicPartition, int] | None = None
        session_ms = int(settings.session_timeout_s * 1000)
        request_ms = session_ms + int(settings.timeout_s * 1000)
        self._consumer = KafkaConsumer(
            **client_options(settings) | {"request_timeout_ms": request_ms},
            connections_max_idle_ms=request_ms + 300_000,
            group_id=settings.group,
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=min(1000, session_ms // 3),
            enable_auto_commit=False,
            auto_offset_reset="none",
            allow_auto_create_topics=False,
            isolation_level="read_committed",
            fetch_max_wait_ms=100,
            fetch_max_bytes=8 * 2**20,
            max_partition_fetch_bytes=2 * 2**20,
            metrics_enabled=False,
        )
        self._consumer.subscribe(settings.topics, listener=self)

    def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        self._ends = None

    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        # The client swallows what a listener raises, so the database is asked later, in `seek`.
        self.rewind()

    def rewind(self) -> None:
        self.must_seek = True
        for partition in self._consumer.assignment():
            self._consumer.pause(partition)
            self._consumer.seek(partition, 0)

    def seek(self, stored: StoredOffsets) -> Batch:
        """Go to the stored offsets, and return them in a batch without records."""
        partitions = list(self._consumer.assignment())
        # In this order, another worker's last write cannot look like a restored backup or a reset.
        committed = {one: self._consumer.committed(one, timeout_ms=_GROUP_TIMEOUT_MS) for one in partitions}
        offsets = stored()
        earliest = self._consumer.beginning_offsets(partitions)
        ends = self._consumer.end_offsets(partitions)
        batch = Batch()
        for one in partitions:
            if one not in earliest or one not in ends:
                raise KafkaTimeoutError
            key = (one.topic, one.partition)
            batch.offsets[key], gaps = starting_point(
                key, stored=offsets.get(key), committed=committed[one], earliest=earliest[one], end=ends[one]
            )
            batch.gaps.extend(gaps)
            self._consumer.seek(one, batch.offsets[key])
        self._consumer.resume(*partitions)
        self.must_seek, self._ends = False, ends
        return batch

    def read(self, batch: Batch, count: int, wait_s: float) -> list[ConsumerRecord]:
        """Add at most `count` records to the batch, and returns them."""
        try:
            fetched = self._consumer.poll(timeout_ms=wait_s * 1000, max_records=count)
        except OffsetOutOfRangeError:
            self.rewind()
            return []
        except AssertionError as error:
            # The client asserts that it is still a member when it takes up its assignment.
            raise LectorError("Kafka's consumer group dropped this worker while it was joining") from error
        for partition in fetched:
            batch.offsets[partition.topic, partition.partition] = self._consumer.position(partition)
        records = [record for some in fetched.values() for record in some if record.value is not None]
        batch.records.extend(records)
        return records

    def lag(self) -> int | None:
        if self.must_seek or self._ends is None:
            return None
        return sum(
            max(0, max(end, self._consumer.highwater(partition) or 0) - self._consumer.position(partition))
            for partition, end in self._ends.items()
        )

    def commit(self, offsets: Mapping[tuple[str, int], int]) -> None:
        ours = {
            one: OffsetAndMetadata(offsets[one], "", -1)
            for one in self._consumer.assignment()
            if one in offsets
        }
        if ours:
            self._consumer.commit(ours, timeout_ms=_GROUP_TIMEOUT_MS)

    def close(self) -> None:
        self._consumer.close(autocommit=False, timeout_ms=_GROUP_TIMEOUT_MS)
