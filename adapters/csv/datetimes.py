"""Parses days and times as people and spreadsheets write them."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from lector.scoring.calendar import to_us

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DAYS = [
    re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{form}(?!\d)(?: ?\(\w+\))?", re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)日?",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/](?P<year>\d{4})",
        rf"{_DAY}\.?[- /]?{_NAME},?[- /]?(?P<year>\d{{4}})",
        rf"{_NAME} {_DAY},? (?P<year>\d{{4}})",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    )
]
_CLOCK = re.compile(
    r"(?P<before>午前|午後)? ?(?P<hour>\d\d?)[:時](?P<minute>\d\d?)(?:[:分](?P<second>\d\d?)"
    r"(?:[.,](?P<fraction>\d+))?)?[分秒]? ?(?:(?P<after>[ap])\.?m\.?)? ?"
    r"(?P<zone>z|utc|gmt|jst)? ?(?:(?P<sign>[-+])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?)?",
    re.IGNORECASE,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d|\d{8}[T ]\d{6}")
_EXAMPLE = "write it like 2024-04-08 09:05:03"
_YEARS = range(1970, 2200)


def parse_time(text: str, zone: str) -> int:
    """Parse text as microseconds since 1970. Without an offset it is in `zone`; a day alone is its midnight.

    An hour that clocks repeat is taken the first time round. Raises ValueError, naming the cause.
    """
    moment = _iso(text) or _written(_plain(text))
    if moment.year not in _YEARS:
        raise ValueError(f"the year {moment.year} is not between {_YEARS[0]} and {_YEARS[-1]}")
    return to_us(moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone)))


def parse_day(text: str) -> date:
    """Return the day as written, whatever time follows it. Raises ValueError, naming the cause."""
    day, rest = _day_and_rest(_plain(text))
    if rest:
        _clock(rest)
    return day


def parse_clock(text: str) -> time:
    """Parse a time of day without a zone, such as `9:05` or `1:30 PM`. Raises ValueError with the cause."""
    since_midnight, zone = _clock(_plain(text))
    if zone or since_midnight.days:
        raise ValueError("a time of day lies between 0:00 and 23:59 and has no offset")
    return (datetime(1970, 1, 1, tzinfo=UTC) + since_midnight).time()


def _iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if _ISO.match(text) else None
    except ValueError:
        return None


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text[:100]).split())


def _written(text: str) -> datetime:
    if re.fullmatch(r"1\d{9}(\.\d+)?", text):
        return datetime.fromtimestamp(float(text), UTC)
    if re.fullmatch(r"1\d{12}", text):
        return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=int(text))
    day, rest = _day_and_rest(text)
    since_midnight, zone = _clock(rest) if rest else (timedelta(), None)
    return datetime.combine(min(day, date(9999, 1, 1)), time(), zone) + since_midnight


def _day_and_rest(text: str) -> tuple[date, str]:
    for form in _DAYS:
        if match := form.match(text):
            return _day(form, match[0]), text[match.end() :].lstrip(" ,Tt_").removeprefix("at ")
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        raise ValueError(f"{text} is a spreadsheet's day number: format the cell as a date, or {_EXAMPLE}")
    if short := re.match(r"\d\d?[-/.](\d\d?|[A-Za-z]{3})[-/.]\d\d?(?!\d)", text):
        raise ValueError(f"{short[0]} is ambiguous without a four-digit year: {_EXAMPLE}")
    # Other text is not quoted: in a shifted row it can be a learner's name.
    raise ValueError(f"the date {'cannot be read' if text else 'is empty'}: {_EXAMPLE}")


@lru_cache(maxsize=4096)
def _day(form: re.Pattern[str], text: str) -> date:
    parts = next(form.finditer(text)).groupdict()
    if "first" in parts:
        month, day = sorted((int(parts["first"]), int(parts["second"])))
        if month != day <= 12:
            raise ValueError(f"{text} is ambiguous, as the day or the month may come first: {_EXAMPLE}")
    else:
        month = _MONTHS.index(parts["name"].lower()) + 1 if "name" in parts else int(parts["month"])
        day = int(parts["day"])
    try:
        return date(int(parts["year"]), month, day)
    except ValueError:
        raise ValueError(f"{text} is no day of the calendar") from None


def _clock(text: str) -> tuple[timedelta, tzinfo | None]:
    match = _CLOCK.fullmatch(text)
    if not match:
        raise ValueError("the time of day cannot be read: write it like 09:05:03 or 09:05:03+09:00")
    hour, minute, second = int(match["hour"]), int(match["minute"]), int(match["second"] or 0)
    half = match["before"] or match["after"]
    if hour > (12 if half else 24) or minute > 59 or second > 60 or (hour == 24 and minute + second):
        raise ValueError(f"{text} is no time of day")
    if half:
        hour = hour % 12 + (12 if half in ("p", "P", "午後") else 0)
    microsecond = int((match["fraction"] or "").ljust(6, "0")[:6])
    return timedelta(0, hour * 3600 + minute * 60 + second, microsecond), _offset(match)


def _offset(clock: re.Match[str]) -> tzinfo | None:
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        if offset > timedelta(hours=14):
            raise ValueError("the offset from UTC is over 14 hours")
        return timezone(-offset if clock["sign"] == "-" else offset)
    if clock["zone"]:
        return timezone(timedelta(hours=9)) if clock["zone"].lower() == "jst" else UTC
    return None
