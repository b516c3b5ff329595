"""Limits a process's writers, so that those who wait leave connections and threads for readers."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lector.connector.store.errors import StoreError

_PLACES = 12
_PATIENCE_S = 10.0


class WriterQueue:
    """A writer with a place waits for the store lock as long as it takes. The others soon give up."""

    def __init__(self) -> None:
        self._places = threading.Semaphore(_PLACES)
        self._waiting_since: dict[int, float] = {}

    @contextmanager
    def place(self) -> Iterator[Callable[[], object]]:
        """Hold a place. Yields the function to call once the store lock is taken. Raises StoreError."""
        if not self._places.acquire(timeout=_PATIENCE_S):
            raise StoreError("the store is busy: too many writers are waiting for it")
        thread = threading.get_ident()
        self._waiting_since[thread] = time.monotonic()
        try:
            yield lambda: self._waiting_since.pop(thread)
        finally:
            self._waiting_since.pop(thread, None)
            self._places.release()

    def longest_wait_s(self) -> float:
        now = time.monotonic()
        return now - min(self._waiting_since.copy().values(), default=now)
