"""Converts days and the in-class flag to and from the numbers that the store keeps."""

from datetime import date
from functools import lru_cache

_EPOCH = date(1970, 1, 1).toordinal()
UNKNOWN = -1
"""The stored `in_class` of a course without lecture times."""


def day_number(day: date) -> int:
    return day.toordinal() - _EPOCH


@lru_cache(maxsize=1024)
def day_date(number: int) -> date:
    return date.fromordinal(number + _EPOCH)


def in_class_number(in_class: bool | None) -> int:
    return UNKNOWN if in_class is None else int(in_class)


def in_class_flag(number: int) -> bool | None:
    return None if number == UNKNOWN else bool(number)
