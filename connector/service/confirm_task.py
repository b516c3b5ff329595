"""The task that keeps Moodle's word current for the courses that people have open."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from lector.connector.pipeline.refresh.confirm import Confirmer
from lector.connector.service.supervisor import Supervisor

_PAUSE_S = 0.25
_THREADS = 4


class ConfirmTask:
    """Confirms several courses at once, so that one for which Moodle is slow holds up no other."""

    name = "confirm"

    def __init__(self, supervisor: Supervisor, confirmer: Confirmer) -> None:
        self._supervisor = supervisor
        self._confirmer = confirmer
        self._pool = ThreadPoolExecutor(_THREADS, self.name)
        self._running: set[int] = set()

    def step(self) -> float:
        for course, origin in self._confirmer.claim_due().items():
            if course not in self._running:
                self._running.add(course)
                self._pool.submit(self._confirm, course, origin)
        return _PAUSE_S

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _confirm(self, course: int, origin: str) -> None:
        self._supervisor.attempt(f"{self.name}-{course}", partial(self._confirmer.confirm, course, origin))
        self._running.discard(course)
