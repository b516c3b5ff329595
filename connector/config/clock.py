"""The clock. Only this module reads the system's time; everything else is given a clock or a time."""

import time
from collections.abc import Callable

Clock = Callable[[], int]
"""Returns the present in microseconds since 1970."""


def system_clock() -> int:
    return time.time_ns() // 1000
