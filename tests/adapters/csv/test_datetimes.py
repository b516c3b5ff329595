from contextlib import suppress
from datetime import UTC, date, datetime, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lector.adapters.csv.datetimes import parse_clock, parse_day, parse_time
from lector.scoring.calendar import to_us

MORNING = to_us(datetime(2024, 4, 8, 0, 5, 3, tzinfo=UTC))
HOUR = 3_600_000_000


@pytest.mark.parametrize(
    "text",
    [
        "2024-04-08 09:05:03",
        "2024-04-08T00:05:03Z",
        "2024-04-08T02:05:03.000+02:00",
        "2024-04-07 19:05:03 -0500",
        " 2024/4/8  9:05:03 ",
        "2024.04.08 09:05:03 JST",
        "2024年4月8日（月） 午前9時5分3秒",
        "２０２４／４／８　９：０５：０３",
        "08.04.2024 09:05:03",
        "8 Apr 2024 9:05:03",
        "Monday, April 8th, 2024, 9:05:03\u202fAM",
        "Mon, 08 Apr 2024 00:05:03 GMT",
        "2024/4/8 12:05:03 a.m. UTC",
        "20240408T090503",
        "1712534703",
        "1712534703000",
    ],
)
def test_one_moment_in_many_spellings(text):
    assert parse_time(text, "Asia/Tokyo") == MORNING


@pytest.mark.parametrize(
    ("text", "later_us"),
    [
        ("2024/4/8 9:05:03,25", 250_000),
        ("2024-04-08 09:05:03.123456789", 123_456),
        ("2024/4/8 9:05:03 PM", 12 * HOUR),
        ("2024/4/8 12:05:03 PM", 3 * HOUR),
        ("4/18/2024 9:05:03", 240 * HOUR),
        ("18/4/2024 9:05:03", 240 * HOUR),
        ("2024-04-08 24:00", 15 * HOUR - 303_000_000),
        ("2024年4月8日", -9 * HOUR - 303_000_000),
    ],
)
def test_other_moments(text, later_us):
    assert parse_time(text, "Asia/Tokyo") - MORNING == later_us


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2024 9:00", "day or the month may come first"),
        ("4/8/24 9:00", "four-digit year"),
        ("45390.378", "spreadsheet's day number"),
        ("2024-02-30", "no day of the calendar"),
        ("2024-04-08 25:00", "no time of day"),
        ("2024-04-08 9:00 CST", "cannot be read"),
        ("1899-12-30 00:00", "year 1899"),
        ("", "empty"),
    ],
)
def test_what_cannot_be_read_names_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_time(text, "UTC")


def test_days_and_clocks():
    assert parse_day("2024/4/8 23:00-10:00") == parse_day("2024年4月8日") == date(2024, 4, 8)
    assert parse_clock("1:30 pm") == parse_clock("13:30:00") == time(13, 30)


@settings(derandomize=True, deadline=None)
@given(
    st.from_regex(
        r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}( \d\d?:\d\d(:\d\d)?( [AP]M)?([-+]\d{2,4})?)?", fullmatch=True
    )
)
def test_any_text_is_a_time_of_our_era_or_a_value_error(text):
    with suppress(ValueError):
        assert -24 * HOUR < parse_time(text, "Europe/Berlin") < 231 * 366 * 24 * HOUR
