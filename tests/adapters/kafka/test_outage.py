import socket
import threading
from contextlib import closing

import pytest

from lector.adapters.kafka.settings import KafkaSettings
from lector.adapters.kafka.sink import KafkaSink
from lector.adapters.kafka.source import KafkaSource
from lector.adapters.kafka.standalone import check
from lector.adapters.sinks.base import SinkUnavailable
from lector.scoring.errors import LectorError
from tests.services.server import LOOPBACK, wait_for
from tests.services.statements import ids, outgoing, statement


def test_sources_and_the_sink_outlive_the_broker(kafka):
    topic = kafka.new_topic()
    settings = kafka.settings(topic, output_topic=topic, timeout_s=2)
    before, after = [statement()], [statement(), statement()]
    offsets, values = {"running": {}, "new": {}}, {"running": set(), "new": set()}

    def read(name, source):
        batch = source.poll(100, 0.1)
        offsets[name].update(batch.offsets)
        values[name].update(record.value for record in batch.records)
        source.commit(batch)
        return ids(values[name])

    with (
        closing(KafkaSource(settings, lambda: offsets["running"])) as running,
        closing(
            KafkaSource(settings.model_copy(update={"group": f"new-{topic}"}), lambda: offsets["new"])
        ) as new,
        closing(KafkaSink(settings)) as sink,
    ):
        sink.send(outgoing(before))
        batch = wait_for(lambda: (polled := running.poll(100, 1)).records and polled)
        kafka.stop(kill=True)
        try:
            running.commit(batch)
            running.rewind()
            assert read("running", running) == read("new", new) == []
            with pytest.raises(SinkUnavailable, match="broker is up"):
                sink.send(outgoing(after))
            with pytest.raises(LectorError, match="broker is up"):
                check(settings)
        finally:
            kafka.start()
        assert sink.send(outgoing(after)) == {}
        wait_for(lambda: read("running", running) == read("new", new) == ids(before + after), timeout_s=120)


def test_a_failed_connection_leaves_no_thread_behind():
    """kafka-python 3.0.13 leaves one each time, with four open files. Hence the bound on its version."""
    with socket.socket() as closed:
        closed.bind((LOOPBACK, 0))
        settings = KafkaSettings(servers=[f"{LOOPBACK}:{closed.getsockname()[1]}"], timeout_s=1)
        before = set(threading.enumerate())
        with pytest.raises(LectorError, match="broker is up"):
            check(settings)
    assert set(threading.enumerate()) <= before
