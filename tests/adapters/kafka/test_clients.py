import json
import time
from base64 import b64encode, urlsafe_b64encode
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import parse_qs

import pytest

from lector.adapters.kafka import tokens
from lector.adapters.kafka.producer import produce
from lector.adapters.kafka.settings import KafkaSettings
from lector.adapters.kafka.sink import KafkaSink
from lector.adapters.kafka.source import KafkaSource
from lector.adapters.kafka.standalone import check, end_offsets, offsets_at, sample
from lector.adapters.kafka.tokens import TokenProvider
from lector.adapters.sinks.base import OutgoingStatement, SinkUnavailable
from lector.scoring.errors import LectorError, UsageError
from tests.services.proxy import FaultProxy, Reply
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


@pytest.fixture
def issuer():
    """A token endpoint that issues the unsigned tokens which the test broker takes."""

    def issue(request):
        if request.headers["authorization"] != f"Basic {b64encode(b'app:right').decode()}":
            return Reply(401)
        now, scope = int(time.time()), parse_qs(request.body.decode())["scope"][0]
        parts = [{"alg": "none"}, {"sub": "app", "iat": now, "exp": now + 600, "scope": scope}]
        token = "".join(
            urlsafe_b64encode(json.dumps(one).encode()).decode().rstrip("=") + "." for one in parts
        )
        return Reply(200, json.dumps({"access_token": token, "expires_in": "600"}).encode())

    with FaultProxy(SimpleNamespace(port=0, path="", username=None, password=None)) as proxy:
        proxy.intercept = issue
        yield proxy


def with_tokens(kafka, issuer, topic, **changes):
    oauth = {"token_url": f"{issuer.origin}/token", "client_id": "app", "client_secret": "right"}
    options = {"sasl_mechanism": "OAUTHBEARER", "username": None, "password": None, "scope": "reading"}
    return secured(kafka, topic, "SASL_SSL", **oauth | options | changes)


def test_oauthbearer(kafka, issuer):
    topic = kafka.new_topic(1)
    settings = with_tokens(kafka, issuer, topic, sasl_extensions={"logicalCluster": "one"})
    produce(settings, topic, [(None, b"a")])
    with closing(KafkaSource(settings, dict)) as source:
        assert wait_for(lambda: source.poll(10, 0.2).records)[0].value == b"a"
    for mistake, words in [({"client_secret": "wrong"}, "401.*client_secret"), ({"scope": "other"}, "scope")]:
        with pytest.raises(LectorError, match=words):
            check(with_tokens(kafka, issuer, topic, timeout_s=1, **mistake))


def test_a_token_is_renewed_before_it_expires_and_kept_if_that_fails(kafka, issuer, monkeypatch):
    provider, start = TokenProvider(with_tokens(kafka, issuer, "any")), time.monotonic()

    def token_after(seconds, reply):
        monkeypatch.setattr(tokens, "time", SimpleNamespace(monotonic=lambda: start + seconds))
        issuer.intercept = lambda _: reply
        return provider.token()

    first, renewed = provider.token(), Reply(200, b'{"access_token": "new"}')
    tokens_used = [token_after(400, renewed), token_after(500, Reply(503)), token_after(500, renewed)]
    assert tokens_used == [first, first, "new"]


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
