"""One account sends far more page turns than anybody can make."""

import time
from uuid import UUID

import pytest
from msgspec.structs import replace
from sqlalchemy import event

from lector.adapters.parsed_records import Void
from lector.connector.admin.status import lines_of, status_of
from lector.connector.pipeline.derive import affected_days, day_events, stage
from lector.connector.store import locks
from lector.scoring.reading.events import DAY, MOVE, READ, SECOND, Event
from tests.connector.campus import START, gauge, learner
from tests.connector.site import at


def flood(campus, count, per_second=20, day=0):
    start_us, material = at(START) + day * DAY + 3600 * SECOND, campus.material(1)
    return [
        Event(
            *(learner("bot"), start_us + number // per_second * SECOND, MOVE, material),
            *(number % 5 + 1, (number + 1) % 5 + 1),
            id=UUID(int=day * 10**6 + number + 1).bytes,
        )
        for number in range(count)
    ]


def days_counted(campus):
    return {key[-1].day for key in campus.slide_times() if key[1] == "bot"}


@pytest.fixture
def limit_of_50(monkeypatch):
    for module in (affected_days, day_events):
        monkeypatch.setattr(module, "MOST_EVENTS_A_DAY", 50)


@pytest.mark.slow
def test_the_day_is_set_aside_and_named_and_the_others_go_on(campus):
    site = campus.site
    site.runner.ingest(flood(campus, 10_020) + campus.reading)
    site.derive()
    assert campus.slide_times() == campus.truth
    named = f"Set aside 2024-04-08 of {learner('bot')}: 10,020 reading events, where the limit is 10,000"
    assert named in lines_of(status_of(site.store, site.settings))
    assert gauge(site, "lector_days_set_aside") == 1


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_only_the_events_of_a_day_decide_whether_it_counts(campus, limit_of_50):
    site, events = campus.site, flood(campus, 51, per_second=1)
    site.runner.ingest(events[:50] + flood(campus, 3, per_second=1, day=1))
    site.derive()
    before = campus.slide_times()
    assert days_counted(campus) == {8, 9}
    site.runner.ingest(events[50:])
    site.derive()
    assert days_counted(campus) == {9}
    site.runner.ingest([Void(events[50].id)])
    site.derive()
    assert (campus.slide_times(), gauge(site, "lector_days_set_aside")) == (before, 0)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_reported_stays_count_towards_the_limit(campus, limit_of_50):
    stays = [replace(one, operation=READ, duration_us=SECOND) for one in flood(campus, 51, per_second=1)]
    campus.site.runner.ingest(stays)
    campus.site.derive()
    assert (days_counted(campus), gauge(campus.site, "lector_days_set_aside")) == (set(), 1)


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_a_day_below_the_limit_may_take_longer_than_the_server_allows_silence(campus, monkeypatch):
    """The timeout is shortened to two seconds, and the work is lengthened until it has outlasted that."""
    site, visits_under = campus.site, stage.visits_under
    monkeypatch.setattr(locks, "FROZEN_AFTER_S", 0.3)
    monkeypatch.setattr(stage, "visits_under", lambda *given: time.sleep(2.5) or visits_under(*given))
    site.runner.ingest(flood(campus, 2001, per_second=1))
    shorten = "SET idle_in_transaction_session_timeout = '2s'"
    event.listen(site.store.engine, "checkout", lambda connection, *_: connection.execute(shorten))
    site.runner.derive()
    assert days_counted(campus) == {8}
