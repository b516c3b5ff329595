"""Settles for a whole file whether a date such as 4/8/2024 starts with its day or its month."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

DateOrder = Literal["day", "month"]

_DATE = re.compile(r"(?<![\d/-])(\d\d?)[-/](\d\d?)[-/](\d{4})(?!\d)")
_YEAR_FIRST = re.compile(r"\d{4}-\d\d-(\d\d)")


def needs_order(text: str) -> bool:
    return _DATE.search(_plain(text)) is not None


def date_order(texts: Iterable[str], *, typed_cells: bool) -> DateOrder | None:
    """Return what comes first in these dates, or None if none of them tells. Raises ValueError.

    With `typed_cells`, the dates that start with the year are those that a spreadsheet took for dates.
    """
    examples: dict[DateOrder, str] = {}
    typed_days, open_dates = set(), False
    for text in texts:
        if date := _DATE.search(_plain(text)):
            first, second = int(date[1]), int(date[2])
            open_dates |= max(first, second) <= 12
            if min(first, second) <= 12 < max(first, second) <= 31:
                examples.setdefault("day" if first > 12 else "month", date[0])
        elif typed_cells and (typed := _YEAR_FIRST.match(text)):
            typed_days.add(int(typed[1]))
    if len(examples) > 1:
        raise ValueError(
            f"its dates are in two orders, as in {examples['day']} and {examples['month']}. "
            "Write them all like 2024-04-08"
        )
    if examples and typed_days and max(typed_days) <= 12 and not open_dates:
        raise ValueError(
            f"the spreadsheet left {next(iter(examples.values()))} as text and took the days up to 12 for "
            "dates, probably with day and month exchanged. Use the original file"
        )
    return next(iter(examples), None)


def year_first(text: str, order: DateOrder) -> str:
    return _DATE.sub(r"\3-\2-\1" if order == "day" else r"\3-\1-\2", _plain(text), count=1)


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text)
