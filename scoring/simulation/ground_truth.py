"""Adds up what simulated learners viewed. It shares no code with the reading rule, which it checks."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from lector.scoring.calendar import Calendar, from_us, to_us
from lector.scoring.simulation.session import TrueView


class TrueKey(NamedTuple):
    learner: str
    material: str
    page: int
    day: date
    in_class: bool | None


def sum_views(learner: str, views: Iterable[TrueView], calendar: Calendar) -> Counter[TrueKey]:
    """Sum microseconds by slide, day and in-class flag."""
    zone, lectures = ZoneInfo(calendar.time_zone), calendar.lectures
    totals: Counter[TrueKey] = Counter()
    for material, page, start_us, end_us in views:
        borders = {next_midnight_us(start_us, zone), *(border for lecture in lectures for border in lecture)}
        cuts = [start_us, *sorted(border for border in borders if start_us < border < end_us), end_us]
        for since, until in pairwise(cuts):
            in_class = any(start <= since < end for start, end in lectures) if lectures else None
            totals[TrueKey(learner, material, page, _day(since, zone), in_class)] += until - since
    return totals


def next_midnight_us(time_us: int, zone: ZoneInfo) -> int:
    return to_us(datetime.combine(_day(time_us, zone) + timedelta(days=1), time(), zone))


def _day(time_us: int, zone: ZoneInfo) -> date:
    return from_us(time_us).astimezone(zone).date()
