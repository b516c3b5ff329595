"""Counts what each sender has asked of this process within a minute."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable

_WINDOW_S = 60


class RateLimiter:
    """A sender's minute starts with their first request. Threads may share it, and it starts none."""

    def __init__(self, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._monotonic, self._lock = monotonic, threading.Lock()
        self._windows: OrderedDict[Hashable, tuple[float, int]] = OrderedDict()
        """Each sender's start and count, the oldest first."""

    def count(self, sender: Hashable, cost: int) -> int:
        """Add to a sender's count for their current minute, and return that count."""
        with self._lock:
            now_s, windows = self._monotonic(), self._windows
            while windows and next(iter(windows.values()))[0] <= now_s - _WINDOW_S:
                windows.popitem(last=False)
            start_s, used = windows.get(sender, (now_s, 0))
            windows[sender] = start_s, used + cost
            return used + cost
