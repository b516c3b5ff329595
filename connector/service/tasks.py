"""Derive, and the making of statements."""

import time

import structlog

from lector.adapters.sinks.base import Sink
from lector.connector.pipeline.derive.stage import derive
from lector.connector.pipeline.publish import publish
from lector.connector.pipeline.statements import build_statements
from lector.connector.pipeline.topic_choices import restate_requested
from lector.connector.service.context import ServiceContext
from lector.connector.store.checkpoints import in_backlog
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.database import Store

_PAUSE_S = 0.5
# Deriving after every batch of a backlog costs three times as much, but totals must not stand still for ever.
_LONGEST_HOLD_S = 300


class DeriveTask:
    name = "derive"

    def __init__(self, worker: ServiceContext) -> None:
        self._worker = worker
        self._catalog = CourseCache()
        self._derived_at = time.monotonic()

    def step(self) -> float:
        store, settings, should_continue = (
            self._worker.store,
            self._worker.settings.statements,
            self._worker.supervisor.should_continue,
        )
        overdue = time.monotonic() - self._derived_at > _LONGEST_HOLD_S
        if overdue or not self._in_backlog():
            for _ in derive(store, self._catalog, settings):
                if not should_continue():
                    return 0
            self._derived_at = time.monotonic()
        if not self._in_backlog():
            for made in build_statements(store, voiding=settings.voiding):
                self._worker.metrics.made.inc(made)
                if not should_continue():
                    return 0
        return _PAUSE_S

    def close(self) -> None:
        """What is dirty or pending stays so, for the next start."""

    def _in_backlog(self) -> bool:
        with self._worker.store.read() as db:
            return in_backlog(db)


_PAUSE_S = 0.25

log = structlog.get_logger()


class PublishTask:
    def __init__(self, worker: ServiceContext, sink: Sink) -> None:
        self.name = f"publish-{sink.name}"
        self._worker = worker
        self._sink = sink

    def step(self) -> float:
        for sent in publish(self._worker.store, self._sink):
            self._worker.metrics.delivered(self._sink.name, sent)
            if sent.refused:
                message = "Statements were refused; `lector export refused` tells why"
                log.warning(message, sink=self._sink.name, count=len(sent.refused))
            if not self._worker.supervisor.should_continue():
                break
        return _PAUSE_S

    def close(self) -> None:
        self._sink.close()


class RestateTask:
    """Restates the courses whose teachers asked for it on the topics page."""

    name = "recount"

    def __init__(self, store: Store) -> None:
        self._store = store

    def step(self) -> float:
        restate_requested(self._store)
        return 1

    def close(self) -> None:
        """Do nothing, because open requests stay in the store for the next start."""
