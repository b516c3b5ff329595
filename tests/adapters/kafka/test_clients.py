import time
from contextlib import closing

import pytest

from lector.adapters.kafka.producer import produce
from lector.adapters.kafka.settings import KafkaSettings
from lector.adapters.kafka.sink import KafkaSink
from lector.adapters.kafka.source import KafkaSource
from lector.adapters.kafka.standalone import check, end_offsets, offsets_at, sample
from lector.adapters.sinks.base import OutgoingStatement, SinkUnavailable
from lector.scoring.errors import LectorError, UsageError
from tests.services.server import wait_for
from tests.services.statements import outgoing, statement


def secured(kafka, topic, listener, **changes):
    options = {"servers": kafka.listeners[listener]}
    if "SSL" in listener:
        options |= {"tls": True, "ca_file": kafka.certificate}
    if "SASL" in listener:
        options |= {"username": kafka.username, "password": kafka.password}
    if listener == "SSL":
        options |= {"cert_file": kafka.certificate, "key_file": kafka.key}
    return kafka.settings(topic, **options | changes)


@pytest.mark.parametrize(
    ("listener", "mechanism"),
    [
        ("SSL", "PLAIN"),
        ("SASL_SSL", "PLAIN"),
        ("SASL_SSL", "SCRAM-SHA-512"),
        ("SASL_PLAINTEXT", "SCRAM-SHA-256"),
    ],
)
def test_tls_and_sasl(kafka, listener, mechanism):
    topic = kafka.new_topic(1)
    settings = secured(kafka, topic, listener, sasl_mechanism=mechanism)
    check(settings)
    values = [b"%d" % number * 500 for number in range(300)]
    produce(settings, topic, [(None, value) for value in values])
    with closing(KafkaSource(settings, dict)) as source:
        read = []
        wait_for(lambda: read.extend(source.poll(1000, 0.2).records) or len(read) >= len(values))
    assert [record.value for record in read] == values


@pytest.mark.parametrize(
    ("listener", "mistake", "words"),
    [
        ("SASL_SSL", {"password": "not-the-secret"}, "password"),
        ("SASL_PLAINTEXT", {"password": "not-the-secret", "sasl_mechanism": "SCRAM-SHA-256"}, "password"),
        ("SASL_PLAINTEXT", {"username": None, "password": None}, "username and password"),
        ("SASL_SSL", {"ca_file": None}, "ca_file"),
        ("SASL_SSL", {"ca_file": __file__}, "PEM"),
        ("SSL", {"cert_file": None, "key_file": None}, "cert_file"),
        ("PLAINTEXT", {"tls": True}, "takes TLS"),
        ("PLAINTEXT", {}, "no topic absent"),
    ],
)
def test_check_names_the_remedy(kafka, listener, mistake, words):
    with pytest.raises(LectorError, match=words) as failure:
        check(secured(kafka, "absent", listener, timeout_s=1 if mistake else 15, **mistake))
    assert "secret" not in str(failure.value)


def test_with_no_servers_nothing_is_dialled():
    with pytest.raises(UsageError, match="servers"):
        check(KafkaSettings())


def test_offsets_by_time_and_the_newest_records(kafka):
    topic = kafka.new_topic()
    settings = kafka.settings(topic)
    assert sample(settings, 5) == []
    produce(settings, topic, [(b"%d" % number, b"old") for number in range(30)])
    middle = end_offsets(settings)
    time.sleep(0.01)
    now_us = time.time_ns() // 1000
    produce(settings, topic, [(b"0", b"new")] * 2)
    assert sum(middle.values()) == 30
    assert offsets_at(settings, now_us) == middle
    assert set(offsets_at(settings, 0).values()) == {0}
    assert sample(settings, 9) == [b"old"] * 7 + [b"new"] * 2
    assert len(sample(settings, 100)) == 32


def test_the_sink_keeps_each_learners_statements_in_order(kafka):
    topic = kafka.new_topic()
    batch = [one for number in range(600) for one in outgoing([statement()], key=f"学生{number % 7}")]
    with closing(KafkaSink(kafka.settings(topic, output_topic=topic))) as sink:
        assert list(sink.send([OutgoingStatement("huge", "a", b"x" * 2**20), *batch])) == ["huge"]
    written = [(record.key.decode(), record.value) for record in kafka.records(topic)]
    assert sorted(written, key=lambda pair: pair[0]) == [
        (one.key, one.body) for one in sorted(batch, key=lambda one: one.key)
    ]


def test_the_sink_names_a_missing_topic_and_a_low_size_limit(kafka):
    narrow = kafka.new_topic(1, **{"max.message.bytes": "100"})
    for topic, words in [("absent", "no topic absent"), (narrow, "max.message.bytes")]:
        with closing(KafkaSink(kafka.settings(topic, output_topic=topic))) as sink:  # noqa: SIM117
            with pytest.raises(SinkUnavailable, match=words):
                sink.send(outgoing([statement()]))
