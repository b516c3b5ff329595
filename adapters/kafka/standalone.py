"""Inspects and reads topics without joining the group. Every call blocks, and raises LectorError."""

import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaTimeoutError

from lector.adapters.kafka.connection import client_options, explained, missing_topic, partition_counts
from lector.adapters.kafka.consumer import Batch
from lector.adapters.kafka.settings import KafkaSettings
from lector.scoring.errors import LectorError


def check(settings: KafkaSettings) -> None:
    """Check that the brokers take our credentials and have every topic that the settings name."""
    _partitions(settings, [*settings.topics, *filter(None, [settings.output_topic])])


def end_offsets(settings: KafkaSettings) -> dict[tuple[str, int], int]:
    with standalone_consumer(settings) as (consumer, partitions):
        return {(one.topic, one.partition): end for one, end in consumer.end_offsets(partitions).items()}


def offsets_at(settings: KafkaSettings, time_us: int) -> dict[tuple[str, int], int]:
    """Find in each partition the first record that Kafka stamped at or after the time, or else the end."""
    with standalone_consumer(settings) as (consumer, partitions):
        ends = consumer.end_offsets(partitions)
        found = consumer.offsets_for_times(dict.fromkeys(partitions, max(0, time_us // 1000)))
        return {
            (one.topic, one.partition): found[one].offset if found.get(one) else ends[one] for one in ends
        }


def sample(settings: KafkaSettings, count: int) -> list[bytes]:
    """Return the last records of every partition, `count` at most in all, oldest first."""
    with standalone_consumer(settings) as (consumer, partitions):
        starts, ends = consumer.beginning_offsets(partitions), consumer.end_offsets(partitions)
        # Short partitions come first, and leave what they cannot fill to the longer ones.
        for place, one in enumerate(sorted(partitions, key=lambda one: ends[one] - starts[one])):
            share = min(ends[one] - starts[one], count // (len(partitions) - place))
            consumer.seek(one, ends[one] - share)
            count -= share
        records = []
        deadline = time.monotonic() + settings.timeout_s
        while any(consumer.position(one) < end for one, end in ends.items()):
            for one, some in consumer.poll(timeout_ms=200, max_records=5000).items():
                records += [
                    record for record in some if record.offset < ends[one] and record.value is not None
                ]
            if time.monotonic() > deadline:
                raise KafkaTimeoutError
        return [record.value for record in sorted(records, key=lambda record: record.timestamp)]


def _partitions(settings: KafkaSettings, topics: list[str]) -> list[TopicPartition]:
    counts = partition_counts(settings)
    if missing := [name for name in topics if name not in counts]:
        raise LectorError(missing_topic(", ".join(missing)))
    return [TopicPartition(name, number) for name in dict.fromkeys(topics) for number in range(counts[name])]


@contextmanager
def standalone_consumer(
    settings: KafkaSettings, auto_offset_reset: str = "earliest"
) -> Iterator[tuple[KafkaConsumer, list[TopicPartition]]]:
    partitions = _partitions(settings, settings.topics)
    options = client_options(settings) | {
        "isolation_level": "read_committed",
        "auto_offset_reset": auto_offset_reset,
    }
    with explained(settings), closing(KafkaConsumer(**options)) as consumer:
        consumer.assign(partitions)
        yield consumer, partitions


Offsets = Mapping[tuple[str, int], int]

_BATCH = 5000


def first_offsets(settings: KafkaSettings) -> Offsets:
    with standalone_consumer(settings) as (consumer, partitions):
        return dict(consumer.beginning_offsets(partitions))


def group_offsets(settings: KafkaSettings, partitions: Offsets) -> Offsets:
    """Return how far the group has read each of these partitions, if it has read it at all."""
    options = client_options(settings) | {"group_id": settings.group, "enable_auto_commit": False}
    timeout_ms = settings.timeout_s * 1000
    with explained(settings), closing(KafkaConsumer(**options)) as consumer:
        found = {one: consumer.committed(TopicPartition(*one), timeout_ms=timeout_ms) for one in partitions}
    return {one: offset for one, offset in found.items() if offset is not None}


def batches_between(settings: KafkaSettings, starts: Offsets, ends: Offsets) -> Iterator[Batch]:
    """Yield at least the records before `ends`. Fails, and never skips, if Kafka deletes some meanwhile."""
    with standalone_consumer(settings, auto_offset_reset="none") as (consumer, _):
        unread = {TopicPartition(*one) for one, end in ends.items() if starts[one] < end}
        consumer.assign(list(unread))
        for one in unread:
            consumer.seek(one, starts[one])
        reached, deadline = dict(starts), time.monotonic() + settings.timeout_s
        while unread:
            fetched = consumer.poll(timeout_ms=200, max_records=_BATCH)
            moved = {one: at for one in unread if (at := consumer.position(one)) > reached[one]}
            if moved:
                yield Batch([r for some in fetched.values() for r in some if r.value is not None], moved)
                reached, deadline = reached | moved, time.monotonic() + settings.timeout_s
            elif time.monotonic() > deadline:
                raise KafkaTimeoutError
            done = {one for one in unread if reached[one] >= ends[one]}
            consumer.pause(*done)
            unread -= done
