"""Places a moment in a course's local days and lecture times."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from lector.scoring.reading.events import SECOND

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_QUARTER_HOUR = 900 * SECOND


def to_us(moment: datetime) -> int:
    """Convert a time with a zone to microseconds since 1970."""
    return (moment - _EPOCH) // timedelta(microseconds=1)


def from_us(time_us: int) -> datetime:
    return _EPOCH + timedelta(microseconds=time_us)


@dataclass(frozen=True, slots=True)
class Calendar:
    """A course's dates. `lectures` are ordered, disjoint (start, end) pairs in microseconds."""

    time_zone: str = "UTC"
    first_day: date | None = None
    last_day: date | None = None
    lectures: tuple[tuple[int, int], ...] = ()

    def day_of(self, time_us: int) -> date:
        return _local_day(self.time_zone, time_us // _QUARTER_HOUR)[0]

    def runs_at(self, time_us: int) -> bool:
        return (self.first_day or date.min) <= self.day_of(time_us) <= (self.last_day or date.max)

    def period(self, time_us: int) -> tuple[date, bool | None, int]:
        """Return this moment's day, whether it is in class (None if unknown), and when either changes."""
        day, until = _local_day(self.time_zone, time_us // _QUARTER_HOUR)
        if not self.lectures:
            return day, None, until
        index = bisect_right(self.lectures, time_us, key=lambda lecture: lecture[1])
        if index == len(self.lectures):
            return day, False, until
        start, end = self.lectures[index]
        return (day, True, min(until, end)) if start <= time_us else (day, False, min(until, start))

    def split(self, start_us: int, end_us: int) -> Iterator[tuple[date, bool | None, int]]:
        """Cut a span at midnight and at lecture boundaries, into (day, in class, microseconds)."""
        while start_us < end_us:
            day, in_class, until = self.period(start_us)
            yield day, in_class, min(until, end_us) - start_us
            start_us = until


@lru_cache(maxsize=65_536)
def _local_day(time_zone: str, quarter: int) -> tuple[date, int]:
    """Return the local day and its end. Every zone's offset is a multiple of a quarter of an hour."""
    zone = ZoneInfo(time_zone)
    start = quarter * _QUARTER_HOUR
    day = from_us(start).astimezone(zone).date()
    end = to_us(datetime.combine(day + timedelta(days=1), time(), zone))
    # Where clocks go back across midnight, the day returns after its first end.
    return day, max(end, start + _QUARTER_HOUR)
