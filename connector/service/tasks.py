"""The tasks that derive times, build statements and publish them."""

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

_DERIVE_PAUSE_S, _PUBLISH_PAUSE_S = 0.5, 0.25
# Deriving after every batch of a backlog costs three times as much, but totals must not stand still for ever.
_LONGEST_DELAY_S = 300

log = structlog.get_logger()


class DeriveTask:
    name = "derive"

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._courses = CourseCache()
        self._derived_at = time.monotonic()

    def step(self) -> float:
        overdue = time.monotonic() - self._derived_at > _LONGEST_DELAY_S
        if overdue or not self._in_backlog():
            self._derive()
        if self._context.supervisor.should_continue() and not self._in_backlog():
            self._build_statements()
        return _DERIVE_PAUSE_S

    def close(self) -> None:
        """Do nothing: dirty days and pending totals wait in the store for the next start."""

    def _derive(self) -> None:
        for _ in derive(self._context.store, self._courses, self._context.settings.statements):
            if not self._context.supervisor.should_continue():
                return
        self._derived_at = time.monotonic()

    def _build_statements(self) -> None:
        for made in build_statements(self._context.store, voiding=self._context.settings.statements.voiding):
            self._context.metrics.made.inc(made)
            if not self._context.supervisor.should_continue():
                return

    def _in_backlog(self) -> bool:
        with self._context.store.read() as db:
            return in_backlog(db)


class PublishTask:
    def __init__(self, context: ServiceContext, sink: Sink) -> None:
        self.name = f"publish-{sink.name}"
        self._context = context
        self._sink = sink

    def step(self) -> float:
        for sent in publish(self._context.store, self._sink):
            self._context.metrics.delivered(self._sink.name, sent)
            if sent.refused:
                message = "Statements were refused; `lector export refused` shows why"
                log.warning(message, sink=self._sink.name, count=len(sent.refused))
            if not self._context.supervisor.should_continue():
                break
        return _PUBLISH_PAUSE_S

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
