import json
import random
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import httpx
import pytest

from lector.adapters.lrs.client import LrsClient
from lector.adapters.lrs.settings import LrsSourceSettings
from lector.adapters.lrs.source import LrsSource
from lector.scoring.errors import LectorError
from tests.services.proxy import FaultProxy, Reply
from tests.services.server import wait_for
from tests.services.statements import STUDIED, ids, statement, voiding

on_ralph = pytest.mark.parametrize("lrs", ["ralph"], indirect=True)
on_learning_locker = pytest.mark.parametrize("lrs", ["learning_locker"], indirect=True)


def stamped(time, hours=0):
    return statement(time.astimezone(timezone(timedelta(hours=hours))).isoformat())


def ago(**span):
    return datetime.now(UTC) - timedelta(**span)


def crowded(start, seed=0):
    """Statements under a second apart, in several zones and spellings, with long runs of equal times."""
    draw = random.Random(seed)
    statements = [
        stamped(start + timedelta(milliseconds=draw.randrange(3000)), draw.choice([0, 0, 9, -8]))
        for _ in range(120)
    ]
    statements += [
        statement(f"{start:%Y-%m-%dT%H:%M:%S}{end}") for end in ("Z", ".000Z", "+00:00") for _ in range(25)
    ]
    draw.shuffle(statements)
    return statements


def read(settings, **query):
    with closing(LrsClient(settings)) as client:
        return set(ids(body for page in client.statements(**query) for body in page))


def drain(settings, cursor, pages=None):
    found = set()
    with closing(LrsSource(settings)) as source:
        for number, (page, cursor) in enumerate(source.poll(cursor), 1):  # noqa: B007, B020
            found |= set(ids(page))
            if number == pages:
                break
    return found, cursor


def wait_for_its_clock(lrs, after_s=0):
    """Ralph's clock is known only from its Date header, which lags."""
    until_us = (time.time() + after_s) * 10**6
    with closing(LrsClient(lrs.settings())) as client:
        wait_for(lambda: client.clock().now_us > until_us)


@pytest.mark.parametrize("page_size", [7, 500])
def test_paging_loses_nothing(lrs, page_size):
    statements = crowded(ago(hours=1), seed=page_size)
    lrs.post(statements)
    assert read(lrs.settings(batch_size=page_size), since_us=0) == set(ids(statements))


@on_ralph
def test_ralphs_own_links_do_lose_statements(lrs):
    statements = crowded(ago(hours=1))
    lrs.post(statements)
    query, found = {"limit": 7, "ascending": "true"}, set()
    while query:
        page = lrs.request("GET", params=query).json()
        found |= set(ids(page["statements"]))
        query = httpx.URL(page.get("more", "")).params
    assert found < set(ids(statements))


def test_a_verb_narrows_the_query(lrs):
    ours = statement()
    lrs.post([ours, statement(verb={"id": "http://example.org/verbs/read"})])
    assert read(lrs.settings(), since_us=0, verb=STUDIED) == {ours["id"]}


def test_a_span_goes_by_timestamps_and_holds_its_ends_in_every_zone(lrs):
    start, end = datetime(2024, 4, 8, tzinfo=UTC), datetime(2024, 4, 9, tzinfo=UTC)
    inside = [stamped(time, hours) for time in (start, end) for hours in (-12, 0, 14)]
    second = timedelta(seconds=1)
    lrs.post(
        inside + [stamped(time, hours) for time in (start - second, end + second) for hours in (-12, 0, 14)]
    )
    span = {"since_us": int(start.timestamp()) * 10**6, "until_us": int(end.timestamp()) * 10**6}
    assert read(lrs.settings(), **span) == set(ids(inside))


def test_a_span_comes_with_the_voids_that_follow_it(lrs):
    target = statement("2024-04-08T09:00:00Z")
    void = voiding(target) | {"timestamp": "2024-09-01T09:00:00Z"}
    lrs.post([target, void, statement("2024-09-01T09:00:00Z")])
    until_us = int(datetime(2024, 4, 9, tzinfo=UTC).timestamp()) * 10**6
    assert read(lrs.settings(), since_us=0, until_us=until_us) - {target["id"]} == {void["id"]}


@on_learning_locker
@pytest.mark.parametrize("prefix", ["", "/lrs", "/statements/lrs"])
def test_a_link_to_another_host_or_without_our_prefix_is_asked_of_our_endpoint(lrs, proxy, prefix):
    statements = [statement() for _ in range(5)]
    lrs.post(statements)

    def relink(request):
        if not request.path.startswith(prefix):
            return Reply(404)
        reply = proxy.forward(replace(request, path=request.path.removeprefix(prefix)))
        page = json.loads(reply.body)
        page["more"] = page["more"] and other.origin + page["more"]
        return Reply(200, json.dumps(page).encode(), reply.headers)

    with FaultProxy(lrs) as other:
        proxy.intercept = relink
        settings = proxy.settings(batch_size=2, url=proxy.origin + prefix + lrs.path)
        assert read(settings, since_us=0) == set(ids(statements))
        assert other.requests == []


def test_check_writes_nothing_and_names_a_wrong_address(lrs, proxy):
    with closing(LrsClient(proxy.settings(url=f"{proxy.url}/statements/"))) as client:
        client.check()
        assert [request.method for request in proxy.requests] == ["GET"]
        proxy.fail(200)
        with pytest.raises(LectorError, match="not an LRS's"):
            client.check()
    with closing(LrsClient(lrs.settings(url=f"{lrs.url}/wrong"))) as client:  # noqa: SIM117
        with pytest.raises(LectorError, match=r"404.*xAPI endpoint"):
            client.check()


def test_a_source_stopped_between_pages_goes_on_without_loss(lrs):
    statements = crowded(ago(days=2))
    lrs.post(statements)
    settings = lrs.settings(LrsSourceSettings, batch_size=30, overlap_s=0)
    first, cursor = drain(settings, None, pages=2)
    rest, _ = drain(settings, cursor)
    assert 0 < len(first) < len(statements)
    assert first | rest == set(ids(statements))


def test_polls_find_new_statements_in_each_zone_and_leave_the_old(lrs):
    settings = lrs.settings(LrsSourceSettings, overlap_s=0)
    old = [stamped(ago(minutes=5), hours) for hours in (-8, 0, 9)]
    lrs.post(old)
    wait_for_its_clock(lrs)
    found, cursor = drain(settings, None)
    assert found == set(ids(old))
    new = [stamped(ago(), hours) for hours in (-8, 0, 9, 12)]
    lrs.post(new)
    assert drain(settings, cursor)[0] == set(ids(new))


@on_ralph
@pytest.mark.parametrize(("lag_s", "polls"), [(2, 1), (20, 1), (200, 2)])
def test_a_stale_date_header_loses_nothing_and_a_slightly_stale_one_delays_nothing(
    lrs, monkeypatch, lag_s, polls
):
    settings, clock = lrs.settings(LrsSourceSettings, overlap_s=0), LrsClient.clock
    lrs.post([stamped(ago(minutes=5), hours) for hours in (-8, 0, 9)])
    _, cursor = drain(settings, None)
    new = [stamped(ago(), hours) for hours in (-8, 0, 9)]
    lrs.post(new)
    with monkeypatch.context() as patch:
        stale_us = int((time.time() - lag_s) * 10**6)
        patch.setattr(LrsClient, "clock", lambda client: replace(clock(client), now_us=stale_us))
        found, cursor = drain(settings, cursor)
    if polls == 2:
        found |= drain(settings, cursor)[0]
    assert found >= set(ids(new))


def test_a_late_statement_is_found_and_on_ralph_within_the_look_back(lrs):
    settings = lrs.settings(LrsSourceSettings)
    _, cursor = drain(settings, None)
    slow, late, too_late = stamped(ago(minutes=4)), stamped(ago(days=6), -8), stamped(ago(days=9))
    lrs.post([slow, late, too_late])
    found, cursor = drain(settings, cursor)
    if lrs.honours_voiding:
        assert found == set(ids([slow, late, too_late]))
        return
    assert found == {slow["id"]}
    wait_for_its_clock(lrs, after_s=0.5)
    assert drain(lrs.settings(LrsSourceSettings, sweep_interval_s=0.5), cursor)[0] == set(ids([slow, late]))
