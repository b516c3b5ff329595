import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from kafka import KafkaProducer, TopicPartition
from kafka.coordinator.consumer import ConsumerCoordinator
from structlog.testing import capture_logs

from lector.adapters.kafka.consumer import OffsetGap
from lector.adapters.kafka.producer import produce
from lector.adapters.kafka.source import MAX_BATCH_BYTES, KafkaSource
from lector.adapters.kafka.standalone import end_offsets
from tests.services.server import wait_for


class Worker:
    """A source, with a dict for a database."""

    def __init__(self, settings, offsets=None):
        self.offsets = {} if offsets is None else offsets
        self.source = KafkaSource(settings, lambda: self.offsets)
        self.values, self.gaps = [], []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.source.close()

    def step(self, max_records=5000, timeout_s=0.1):
        batch = self.source.poll(max_records, timeout_s)
        self.values += [record.value for record in batch.records]
        self.gaps += batch.gaps
        self.offsets.update(batch.offsets)
        self.source.commit(batch)
        return batch

    def read(self, count):
        wait_for(lambda: self.step() and len(self.values) >= count and self.source.lag() == 0)
        return sorted(self.values)


def numbered(start, stop):
    return [b"%06d" % number for number in range(start, stop)]


def write(settings, values):
    produce(settings, settings.topics[0], [(value[:6], value) for value in values])


def first_records(source, max_records=5000):
    return wait_for(lambda: (batch := source.poll(max_records, 0.2)).records and batch)


@pytest.fixture
def settings(kafka):
    return kafka.settings(kafka.new_topic())


@pytest.fixture
def single(kafka):
    return kafka.settings(kafka.new_topic(partitions=1))


def test_a_worker_that_is_dropped_while_it_joins_tries_again(settings, monkeypatch):
    """The client forgets the group's protocol when its session ends."""
    complete = ConsumerCoordinator._on_join_complete

    def too_late(coordinator, generation, member, _, assignment):
        monkeypatch.undo()
        complete(coordinator, generation, member, None, assignment)

    monkeypatch.setattr(ConsumerCoordinator, "_on_join_complete", too_late)
    write(settings, numbered(0, 10))
    with Worker(settings) as worker, capture_logs() as logs:
        wait_for(lambda: worker.step() and len(worker.values) == 10)
    assert "dropped this worker" in logs[0]["problem"]


def test_a_backlog_comes_in_full_batches_and_the_rest_at_once(settings):
    write(settings, numbered(0, 12_000))
    with Worker(settings) as worker:
        assert worker.source.lag() is None
        assert len(worker.step(timeout_s=60).records) == 5000
        assert worker.source.lag() == 7000
        started = time.monotonic()
        assert [len(worker.step(timeout_s=60).records) for _ in range(2)] == [5000, 2000]
        assert time.monotonic() - started < 30
        assert (sorted(worker.values), worker.gaps) == (numbered(0, 12_000), [])
        assert worker.offsets == end_offsets(settings)


def test_a_batch_is_bounded_in_bytes_however_well_it_compresses(kafka, single):
    with closing(KafkaProducer(bootstrap_servers=kafka.servers, compression_type="zstd")) as producer:
        for _ in range(100):
            producer.send(single.topics[0], b"x" * 500_000)
    with Worker(single) as worker:
        size = sum(len(record.value) for record in first_records(worker.source).records)
    assert size == pytest.approx(MAX_BATCH_BYTES, abs=500_000)


def test_every_codec_is_read_and_tombstones_are_passed_over(kafka, single):
    codecs = ["gzip", "lz4", "snappy", "zstd"]
    for codec in codecs:
        with closing(KafkaProducer(bootstrap_servers=kafka.servers, compression_type=codec)) as producer:
            producer.send(single.topics[0], codec.encode() * 200)
            producer.send(single.topics[0], key=b"gone", value=None)
    with Worker(single) as worker:
        assert worker.read(4) == [codec.encode() * 200 for codec in codecs]
        assert worker.offsets == end_offsets(single)


def test_rewind_reads_again_what_was_not_stored_once_the_store_is_back(single):
    write(single, numbered(0, 10))
    offsets = {(single.topics[0], 0): 3}
    failures = []

    def stored():
        if failures:
            raise failures.pop()
        return offsets

    with closing(KafkaSource(single, stored)) as source:
        assert [record.value for record in first_records(source, 4).records] == numbered(3, 7)
        source.rewind()
        failures.append(OSError("the database is down"))
        with pytest.raises(OSError, match="database"):
            source.poll(10, 0.1)
        assert [record.value for record in first_records(source).records] == numbered(3, 10)


def test_a_restored_backup_is_noticed_once(single):
    topic = single.topics[0]
    write(single, numbered(0, 10))
    with Worker(single) as worker:
        worker.read(10)
    offsets = {(topic, 0): 4}
    with Worker(single, offsets) as restored:
        assert restored.read(6) == numbered(4, 10)
        assert restored.gaps == [OffsetGap("behind", topic, 0, 10, 4)]
    with Worker(single, offsets) as restarted:
        assert (restarted.read(0), restarted.gaps) == ([], [])


def test_deleted_records_are_reported(kafka, single):
    topic = single.topics[0]
    write(single, numbered(0, 10))
    with closing(kafka.admin()) as admin:
        admin.delete_records({TopicPartition(topic, 0): 6})
    with Worker(single, {(topic, 0): 2}) as worker:
        assert worker.read(4) == numbered(6, 10)
        assert worker.gaps == [OffsetGap("retention", topic, 0, 2, 6)]


def test_records_deleted_and_a_topic_recreated_while_running(kafka, single):
    topic = single.topics[0]
    with Worker(single) as worker, closing(kafka.admin()) as admin:
        worker.read(0)
        time.sleep(0.3)  # The last fetch ends empty.
        write(single, numbered(0, 10))
        admin.delete_records({TopicPartition(topic, 0): 6})
        assert worker.read(4) == numbered(6, 10)
        admin.delete_topics([topic])
        kafka.new_topic(1, topic)
        write(single, numbered(10, 13))
        assert worker.read(7) == numbered(6, 13)
        assert worker.gaps == [OffsetGap("retention", topic, 0, 0, 6), OffsetGap("reset", topic, 0, 10, 0)]


def test_workers_share_the_partitions_and_take_over_from_one_that_leaves(settings):
    offsets = {}
    with (
        Worker(settings, offsets) as first,
        Worker(settings, offsets) as second,
        ThreadPoolExecutor() as pool,
    ):

        def step_both():
            return list(pool.map(Worker.step, [first, second]))

        write(settings, numbered(0, 300))
        first.read(300)
        wait_for(lambda: step_both() and first.source.lag() == second.source.lag() == 0)
        write(settings, numbered(300, 600))
        wait_for(lambda: step_both() and len(first.values + second.values) >= 600)
        assert len(first.values) > 300 and second.values
        second.source.close()
        write(settings, numbered(600, 900))
        assert sorted(first.read(900 - len(second.values)) + second.values) == numbered(0, 900)
        assert first.gaps + second.gaps == []


def test_a_missing_topic_is_named_and_read_once_it_exists(kafka):
    settings = kafka.settings("made-later")
    with Worker(settings) as worker:
        with capture_logs() as logs:
            worker.step()
        assert "no topic made-later" in logs[0]["problem"]
        kafka.new_topic(name="made-later")
        write(settings, numbered(0, 5))
        assert worker.read(5) == numbered(0, 5)
