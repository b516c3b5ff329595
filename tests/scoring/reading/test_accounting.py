from datetime import date, datetime
from random import Random

import pytest

from lector.scoring.calendar import Calendar, to_us
from lector.scoring.reading.allocation import UNASSIGNED, share
from lector.scoring.reading.events import SECOND
from lector.scoring.reading.increments import EmittedTotal, next_statement

HOUR = 3600 * SECOND


def at(text):
    return to_us(datetime.fromisoformat(text))


def test_time_is_cut_at_local_midnight_and_at_lectures():
    calendar = Calendar(
        "Asia/Tokyo", lectures=((at("2024-04-09T01:00+09:00"), at("2024-04-09T03:00+09:00")),)
    )
    assert list(calendar.split(at("2024-04-08T23:00+09:00"), at("2024-04-09T04:00+09:00"))) == [
        (date(2024, 4, 8), False, HOUR),
        (date(2024, 4, 9), False, HOUR),
        (date(2024, 4, 9), True, 2 * HOUR),
        (date(2024, 4, 9), False, HOUR),
    ]


@pytest.mark.parametrize(
    ("zone", "start", "hours"),
    [
        ("Europe/Berlin", "2024-03-31T00:00+01:00", 23),
        ("Europe/Berlin", "2024-10-27T00:00+02:00", 25),
        ("Asia/Kathmandu", "2024-05-01T00:00+05:45", 24),
        ("America/Havana", "2024-03-10T01:00-04:00", 23),
    ],
)
def test_a_day_is_as_long_as_the_local_clock_makes_it(zone, start, hours):
    first, *_ = Calendar(zone).split(at(start), at(start) + 48 * HOUR)
    assert first == (date.fromisoformat(start[:10]), None, hours * HOUR)


def test_shares_add_up_to_the_microsecond():
    random = Random(1)
    assert share(7, ()) == [(UNASSIGNED, 7)]
    for _ in range(500):
        raw = sorted((random.random() for _ in range(random.randint(1, 5))), reverse=True)
        weights = tuple((topic, weight / sum(raw)) for topic, weight in enumerate(raw, 1))
        time_us = random.randrange(10 ** random.randint(1, 11))
        parts = dict(share(time_us, weights))
        assert sum(parts.values()) == time_us
        assert all(abs(parts[topic] - time_us * weight) < 5 for topic, weight in weights)


@pytest.mark.parametrize("voiding", [True, False])
def test_durations_follow_a_total_that_rises_and_falls(voiding):
    random, told, live, highest = Random(2), EmittedTotal(), [], 0
    for _ in range(300):
        total_cs = random.choice([0, told.total_cs, random.randrange(5000)])
        step = next_statement(told, total_cs * 10_000 + random.randrange(5000), voiding=voiding)
        assert (step is None) == (total_cs == told.total_cs)
        if step:
            assert (step.emitted.revision, step.emitted.total_cs) == (told.revision + 1, total_cs)
            assert step.duration_cs >= 0
            live, told = [*([] if step.voids_earlier else live), step.duration_cs], step.emitted
        highest = max(highest, total_cs)
        assert sum(live) == (total_cs if voiding else highest)
