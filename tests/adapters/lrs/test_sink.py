import base64
import json
import ssl
import time
from contextlib import closing
from dataclasses import replace
from email.utils import formatdate

import pytest
import stamina

from lector.adapters.lrs.settings import LrsSettings
from lector.adapters.lrs.sink import LrsSink
from lector.adapters.sinks.base import SinkUnavailable
from tests.services.proxy import FaultProxy, Reply, Request
from tests.services.server import self_signed
from tests.services.statements import ids, outgoing, statement, voiding

on_one_lrs = pytest.mark.parametrize("lrs", ["learning_locker"], indirect=True)


@pytest.fixture(autouse=True)
def _no_waits():
    with stamina.set_testing(True, attempts=3):
        yield


@pytest.fixture
def sink(proxy):
    with closing(LrsSink(proxy.settings())) as sink:
        yield sink


def some(count):
    return [statement() for _ in range(count)]


def test_repeats_and_respelt_repeats_are_stored_once(lrs, sink, validate):
    first, second = some(5), some(4)
    respelt = first[0] | {"timestamp": "2024-04-08T09:00:00+00:00"}
    for batch in (first, first, first + second, [second[0], respelt], [first[1], first[1]], []):
        assert sink.send(outgoing(batch)) == {}
    assert ids(lrs.statements()) == ids(first + second)
    assert validate(first) == []


def test_only_the_invalid_and_the_conflicting_are_refused(lrs, sink):
    good, taken = some(6), statement()
    lrs.post([taken])
    invalid, conflicting = statement(actor="nobody"), taken | {"object": {"id": "urn:lector:topic:2"}}
    refused = sink.send(outgoing([*good[:2], invalid, *good[2:5], conflicting, good[5]]))
    assert set(refused) == {invalid["id"], taken["id"]}
    assert "actor" in refused[invalid["id"]]
    assert refused[taken["id"]].startswith("409")
    assert ids(lrs.statements()) == ids([*good, taken])


def test_voiding_with_its_target_repeated_and_with_no_target(lrs, sink):
    target, kept, missing = some(3)
    batch = [target, voiding(target), kept, voiding(missing)]
    respelt = target | {"timestamp": "2024-04-08T09:00:00+00:00"}
    for again in (batch, batch, [respelt]):
        assert sink.send(outgoing(again)) == {}
    assert ids(lrs.statements()) == ids(batch[1:] if lrs.honours_voiding else batch)


def test_an_lrs_that_refuses_repeats_as_trax_does(lrs, proxy, sink):
    target = statement()
    first, second = [target, voiding(target), *some(2)], some(3)
    sink.send(outgoing(first))
    proxy.refuse = lambda one: one["id"] in ids(first)
    assert sink.send(outgoing(first + second)) == {}
    assert ids([target, *lrs.statements()] if lrs.honours_voiding else lrs.statements()) == ids(
        first + second
    )


@on_one_lrs
@pytest.mark.parametrize(("may_read", "most_posts"), [(True, 3), (False, 44)])
def test_a_batch_sent_again_to_an_lrs_that_answers_409_to_any_repeat(lrs, proxy, sink, may_read, most_posts):
    first, second = some(40), some(3)
    lrs.post(first)

    def as_trax_3(request):
        if request.method == "GET":
            return None if may_read else Reply(403)
        return Reply(409) if set(ids(json.loads(request.body))) & set(ids(first)) else None

    proxy.intercept = as_trax_3
    assert sink.send(outgoing(first + second)) == {}
    assert ids(lrs.statements()) == ids(first + second)
    assert sum(request.method == "POST" for request in proxy.requests) <= most_posts


@on_one_lrs
def test_an_lrs_that_speaks_only_xapi_2_is_written_and_read(lrs, proxy, sink):
    spoken = ["2.0.0"]

    def as_xapi_2(request):
        if request.path.endswith("/about"):
            return Reply(200, json.dumps({"version": spoken}).encode())
        if request.headers["x-experience-api-version"] not in spoken:
            return Reply(400)
        return proxy.forward(
            replace(request, headers=request.headers | {"x-experience-api-version": "1.0.3"})
        )

    proxy.intercept = as_xapi_2
    batch = some(3)
    assert sink.send(outgoing(batch[:2])) == sink.send(outgoing(batch[2:])) == {}
    assert [request.method for request in proxy.requests] == ["POST", "GET", "POST", "POST"]
    assert set(ids(sink.read_back())) == set(ids(batch))
    spoken[0] = "0.95"
    with pytest.raises(SinkUnavailable, match="speaks neither"):
        list(sink.read_back())


def test_a_lost_reply_a_blip_and_a_body_limit_cost_nothing(lrs, proxy, sink):
    batch = some(20)
    proxy.lose_replies, proxy.max_bytes = 1, 2000
    proxy.fail(503, times=1)
    assert sink.send(outgoing(batch)) == {}
    assert [one["id"] for one in lrs.statements()] == [one["id"] for one in batch]


@on_one_lrs
def test_a_statement_too_large_alone_is_refused(lrs, proxy, sink):
    small, large = statement(), statement(result={"response": "x" * 3000})
    proxy.max_bytes = 2000
    assert sink.send(outgoing([large, small])) == {large["id"]: "413: body too large"}
    assert ids(lrs.statements()) == ids([small])


@on_one_lrs
def test_requests_keep_to_the_batch_size(proxy):
    with closing(LrsSink(proxy.settings(batch_size=2))) as sink:
        sink.send(outgoing(some(5)))
    assert [len(json.loads(request.body)) for request in proxy.requests] == [2, 2, 1]


@on_one_lrs
@pytest.mark.parametrize(
    ("status", "words"),
    [
        (401, "password"),
        (403, "right to write"),
        (404, "xAPI endpoint"),
        (400, "xAPI endpoint"),
        (200, "not an LRS's"),
        (302, "final address"),
        (429, "rate"),
        (500, "its own log"),
    ],
)
def test_a_failure_of_the_whole_lrs_gives_up_no_statement(proxy, sink, status, words):
    proxy.fail(status)
    with pytest.raises(SinkUnavailable, match=words) as failure:
        sink.send(outgoing(some(2)))
    assert "injected" not in str(failure.value)


@on_one_lrs
def test_retry_after_is_passed_on_without_another_try(proxy, sink):
    in_a_minute = formatdate(time.time() + 60, usegmt=True)
    for status, header, seconds in [
        (429, 7, 7),
        (503, in_a_minute, 60),
        (429, "soon", None),
        (429, 10**9, 3600),
    ]:
        proxy.fail(status, times=1, retry_after=header)
        with pytest.raises(SinkUnavailable) as failure:
            sink.send(outgoing(some(1)))
        assert failure.value.retry_after_s == (seconds and pytest.approx(seconds, rel=0.3))


@on_one_lrs
def test_down_slow_and_back(lrs, proxy, sink):
    batch = some(3)
    proxy.down = True
    with pytest.raises(SinkUnavailable, match="No answer"):
        sink.send(outgoing(batch))
    proxy.heal()
    proxy.intercept = lambda _: time.sleep(0.5) or Reply(204)
    with (
        closing(LrsSink(proxy.settings(timeout_s=0.05))) as hasty,
        pytest.raises(SinkUnavailable, match="Timeout"),
    ):
        hasty.send(outgoing(batch))
    proxy.heal()
    assert sink.send(outgoing(batch)) == {}
    assert ids(lrs.statements()) == ids(batch)


@on_one_lrs
def test_credentials_that_only_write_still_get_past_a_bad_statement(lrs, proxy, sink):
    good, bad = statement(), statement(actor="nobody")
    proxy.intercept = lambda request: Reply(403) if request.method == "GET" else None
    assert list(sink.send(outgoing([bad, good]))) == [bad["id"]]
    assert ids(lrs.statements()) == ids([good])


def test_ralph_refuses_a_wrong_password(ralph):
    with (
        closing(LrsSink(ralph.settings(password="wrong"))) as sink,
        pytest.raises(SinkUnavailable, match="401"),
    ):
        sink.send(outgoing(some(1)))


@on_one_lrs
def test_an_oauth2_token_is_kept_until_it_expires(lrs, proxy):
    tokens = []

    def guard(request: Request):
        if request.path != "/token":
            return None if request.headers["authorization"] == f"Bearer {tokens[-1]}" else Reply(401)
        if base64.b64decode(request.headers["authorization"].split()[1]) != b"app:s%3Acret":
            return Reply(401)
        assert request.body == b"grant_type=client_credentials&scope=all"
        tokens.append(f"token-{len(tokens)}")
        return Reply(200, json.dumps({"access_token": tokens[-1]}).encode())

    proxy.intercept = guard
    oauth = {"url": proxy.url, "token_url": f"{proxy.origin}/token", "client_id": "app", "scope": "all"}
    with closing(LrsSink(LrsSettings(**oauth, client_secret="s:cret"))) as sink:
        sink.send(outgoing(some(1)))
        sink.send(outgoing(some(1)))
        tokens.append("another client's")
        sink.send(outgoing(some(1)))
    assert (len(tokens), len(lrs.statements())) == (3, 3)
    with closing(LrsSink(LrsSettings(**oauth, client_secret="wrong"))) as sink:  # noqa: SIM117
        with pytest.raises(SinkUnavailable, match="client_secret"):
            sink.send(outgoing(some(1)))


@on_one_lrs
def test_a_private_authority_must_be_named(lrs, tmp_path):
    certificate, key = self_signed(tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with FaultProxy(lrs, tls) as proxy:
        for wrong in (None, key):
            with closing(LrsSink(proxy.settings(ca_file=wrong))) as sink:  # noqa: SIM117
                with pytest.raises(SinkUnavailable, match="ca_file"):
                    sink.send(outgoing(some(1)))
        with closing(LrsSink(proxy.settings(ca_file=certificate))) as sink:
            sink.send(outgoing(some(1)))
    assert len(lrs.statements()) == 1
