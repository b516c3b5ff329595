"""Paces a worker's rounds of work. A round costs much the same whether it finds little to do or a lot."""

from lector.connector.store.checkpoints import living_workers
from lector.connector.store.database import Store
from lector.scoring.reading.events import SECOND

_RECOUNT_US = 5 * SECOND
_MOST_TURNS = 4


class Pace:
    """Workers take turns by the clock, so that up to four make no more rounds together than one alone.

    This only saves work. Locks, and not turns, keep workers apart.
    """

    def __init__(self, store: Store, worker: str) -> None:
        self._store, self._worker = store, worker
        self._turn, self._counted_us = (0, 1), 0

    def pause(self, interval_s: float) -> float:
        """Return the seconds until our next turn, if a round is due at this interval. Raises StoreError."""
        now = self._store.clock()
        if abs(now - self._counted_us) > _RECOUNT_US:
            self._turn, self._counted_us = self._find_turn(), now
        ours, turns = self._turn
        return turns * interval_s - (now / SECOND - ours * interval_s) % (turns * interval_s)

    def _find_turn(self) -> tuple[int, int]:
        """Only the workers that ingest are known. Any other takes every turn."""
        with self._store.read() as db:
            names = sorted({task.rpartition(":")[0] for task in living_workers(db)})
        turns = min(len(names), _MOST_TURNS)
        return (names.index(self._worker) % turns, turns) if self._worker in names else (0, 1)
