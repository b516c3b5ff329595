from datetime import date, datetime

import pytest

from lector.scoring.calendar import Calendar, to_us
from lector.scoring.reading.events import SECOND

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
