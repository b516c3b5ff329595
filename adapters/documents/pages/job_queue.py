"""Runs jobs one at a time in a child process, the most urgent first, and each once however many ask."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from enum import IntEnum
from itertools import count
from pathlib import Path

from lector.adapters.child_process import ChildProcess
from lector.scoring.errors import LectorError


class Priority(IntEnum):
    IN_VIEW = 0
    AHEAD = 1
    THUMBNAIL = 2


class Busy(LectorError):
    def __init__(self) -> None:
        super().__init__("Too many pages are waiting to be drawn. Try again in a moment.")


@dataclass(slots=True)
class _Job:
    name: str
    run: Callable[[ChildProcess], Path]
    after: Future[Path] | None
    result: Future[Path]
    rank: tuple[int, int]


class JobQueue:
    """Safe from any thread. Its own thread starts with the first job."""

    def __init__(self, child: ChildProcess, max_waiting: int) -> None:
        self._child = child
        self._max_waiting = max_waiting
        self._changed = threading.Condition()
        self._waiting: dict[str, _Job] = {}
        self._running: _Job | None = None
        self._arrivals = count()
        self._closed = False
        self._thread = threading.Thread(target=self._work, name="pages", daemon=True)

    def submit(
        self, name: str, run: Callable[[ChildProcess], Path], priority: Priority, after: Future[Path] | None
    ) -> Future[Path]:
        """Queue a job, or join the one of that name. It starts once `after` is done, and fails if that does.

        If the queue is full, the least urgent job fails with Busy at once, which may be this one.
        """
        with self._changed:
            if self._closed:
                raise Busy
            if (running := self._running) and running.name == name:
                return running.result
            # The newest page in view comes first: someone who flicks through has left the earlier ones.
            rank = priority, next(self._arrivals) * (-1 if priority is Priority.IN_VIEW else 1)
            if job := self._waiting.get(name):
                job.rank = min(job.rank, rank)
                return job.result
            job = self._waiting[name] = _Job(name, run, after, Future(), rank)
            job.result.set_running_or_notify_cancel()  # Now no single request can cancel it for the others.
            refused = self._least_urgent() if len(self._waiting) > self._max_waiting else None
            if self._thread.ident is None:
                self._thread.start()
        if refused:
            refused.result.set_exception(Busy())
        self._wake()
        if after:
            after.add_done_callback(lambda _: self._wake())
        return job.result

    def close(self) -> None:
        """Refuse the waiting jobs, and end the running one and the child."""
        with self._changed:
            self._closed = True
            refused, self._waiting = self._waiting, {}
            self._changed.notify()
        for job in refused.values():
            job.result.set_exception(Busy())
        self._child.kill()

    def _least_urgent(self) -> _Job:
        return self._waiting.pop(max(self._waiting.values(), key=lambda job: job.rank).name)

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify()

    def _work(self) -> None:
        while job := self._next():
            try:
                if job.after:
                    job.after.result()
                path = job.run(self._child)
            except Exception as error:  # It is raised to those who wait.
                self._running = None
                job.result.set_exception(error)
            else:
                self._running = None
                job.result.set_result(path)
        self._child.stop()

    def _next(self) -> _Job | None:
        with self._changed:
            while not self._closed:
                if ready := [job for job in self._waiting.values() if not job.after or job.after.done()]:
                    self._running = self._waiting.pop(min(ready, key=lambda job: job.rank).name)
                    return self._running
                self._changed.wait()
        return None
