"""Notices faults of a log's times that no single row shows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lector.adapters.csv.date_order import needs_order

_SECONDS = re.compile(r"[:：時]\d\d?[:：分](\d\d?)|^\d{10}|^\d{8}[T ]\d{6}")
_MINUTES = re.compile(r"[:：時]\d")
# One true time in sixty is a whole minute, and some programs leave out its seconds.
_MOST_WITHOUT = 0.1
_FEWEST_ZEROS = 30


@dataclass(slots=True)
class LogTimes:
    """Counts the times of one log, as `read_table` gives them."""

    times: int = 0
    without_seconds: int = 0
    zero_seconds: int = 0
    unsettled: int = 0

    def add(self, text: str) -> None:
        if seconds := _SECONDS.search(text):
            self.times += 1
            self.zero_seconds += seconds[1] == "00"
        elif _MINUTES.search(text):
            self.times += 1
            self.without_seconds += 1

    def add_rejected(self, text: str) -> None:
        self.unsettled += needs_order(text)

    def warnings(self, name: str) -> Iterator[str]:
        lost = self.times if self.zero_seconds == self.times >= _FEWEST_ZEROS else self.without_seconds
        if lost > max(1, _MOST_WITHOUT * self.times):
            which = "no time has seconds" if lost == self.times else f"{lost:,} of its times have no seconds"
            yield (
                f"{name}: {which}, so a slide's time may be wrong by up to a minute for each visit. "
                "Spreadsheets drop seconds when they save CSV. Read the original log into a new store."
            )
        if self.unsettled:
            yield (
                f"{name}: no date tells whether the day or the month comes first, so {self.unsettled:,} of "
                "its rows were rejected. Write the dates like 2024-04-08."
            )
