"""Reads a span of the topics again without joining the group. Every call blocks, and raises LectorError."""

import time
from collections.abc import Iterator, Mapping
from contextlib import closing

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaTimeoutError

from lector.adapters.kafka.connection import client_options, explained
from lector.adapters.kafka.consumer import Batch
from lector.adapters.kafka.metadata import reader
from lector.adapters.kafka.settings import KafkaSettings

Offsets = Mapping[tuple[str, int], int]

_BATCH = 5000


def first_offsets(settings: KafkaSettings) -> Offsets:
    with reader(settings) as (consumer, partitions):
        return dict(consumer.beginning_offsets(partitions))


def group_offsets(settings: KafkaSettings, partitions: Offsets) -> Offsets:
    """How far the group has read those of these partitions that it has read at all."""
    options = client_options(settings) | {"group_id": settings.group, "enable_auto_commit": False}
    timeout_ms = settings.timeout_s * 1000
    with explained(settings), closing(KafkaConsumer(**options)) as consumer:
        found = {one: consumer.committed(TopicPartition(*one), timeout_ms=timeout_ms) for one in partitions}
    return {one: offset for one, offset in found.items() if offset is not None}


def batches_between(settings: KafkaSettings, starts: Offsets, ends: Offsets) -> Iterator[Batch]:
    """At least the records before `ends`. Fails, and never skips, if Kafka deletes some meanwhile."""
    with reader(settings, auto_offset_reset="none") as (consumer, _):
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
