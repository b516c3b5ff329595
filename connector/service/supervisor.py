"""The service's threads. A foreseen failure is logged and tried again; any other ends the service."""

import threading
import time
from collections.abc import Callable
from typing import Protocol

import structlog

from lector.adapters.sinks.base import SinkUnavailable
from lector.scoring.errors import LectorError

_FIRST_RETRY_S, _LONGEST_RETRY_S = 0.5, 30.0
_STUCK_AFTER_S = 900

log = structlog.get_logger()


class Task(Protocol):
    name: str

    def step(self) -> float:
        """Do some work, and return the seconds to wait before more. May raise LectorError."""

    def close(self) -> None: ...


class Supervisor:
    def __init__(self) -> None:
        self.stopping = threading.Event()
        self.crashed = False
        self.problems: dict[str, str] = {}
        """The last error of each task or job that is failing."""
        self._threads: list[threading.Thread] = []
        self._heartbeats: dict[str, float] = {}

    def start(self, task: Task) -> None:
        self._threads.append(threading.Thread(target=self._work, args=(task,), name=task.name, daemon=True))
        self._threads[-1].start()

    def should_continue(self) -> bool:
        """Return False once the service is to stop. Each call also records the task's heartbeat."""
        name = threading.current_thread().name
        if name in self._heartbeats:
            self._heartbeats[name] = time.monotonic()
        return not self.stopping.is_set()

    def stuck(self) -> list[str]:
        overdue = time.monotonic() - _STUCK_AFTER_S
        return [name for name, heartbeat in list(self._heartbeats.items()) if heartbeat < overdue]

    def join(self) -> None:
        for thread in self._threads:
            thread.join()

    def attempt(self, name: str, work: Callable[[], object]) -> LectorError | None:
        try:
            work()
        except LectorError as error:
            if self.problems.get(name) != str(error):
                log.warning("Failed; trying again", task=name, problem=str(error))
            self.problems[name] = str(error)
            return error
        except Exception as error:
            log.critical("Unforeseen failure; stopping", task=name, exc_info=error)
            self.crashed = True
            self.stopping.set()
        else:
            if self.problems.pop(name, None):
                log.info("Working again", task=name)
        return None

    def _work(self, task: Task) -> None:
        retry_s = _FIRST_RETRY_S
        self._heartbeats[task.name] = time.monotonic()
        while self.should_continue():
            waits: list[float] = []
            if error := self.attempt(task.name, lambda: waits.append(task.step())):  # noqa: B023
                asked_s = error.retry_after_s if isinstance(error, SinkUnavailable) else None
                waits.append(max(retry_s, asked_s or 0))
            retry_s = min(2 * retry_s, _LONGEST_RETRY_S) if error else _FIRST_RETRY_S
            self._heartbeats[task.name] = time.monotonic() + sum(waits)
            self.stopping.wait(sum(waits))
        self.attempt(task.name, task.close)
