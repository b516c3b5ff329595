"""The tasks that derive times, build statements and publish them."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import structlog

from lector.adapters.sinks.base import Sink
from lector.connector.pipeline.derive.stage import derive
from lector.connector.pipeline.publish import publish
from lector.connector.pipeline.statements.stage import build_statements
from lector.connector.pipeline.topic_choices import restate_requested
from lector.connector.service.context import ServiceContext
from lector.connector.store.checkpoints import in_backlog
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.database import Store
from lector.scoring.reading.events import SECOND

_PUBLISH_INTERVAL_S = 0.25
# Deriving after every batch of a backlog costs three times as much, but totals must not stand still for long.
_LONGEST_DELAY_S = 30
_TURN_S = 1

log = structlog.get_logger()


class _Pass:
    """A pass over all of a stage's work, done a turn at a time so that a long one stalls no other."""

    def __init__(self, start: Callable[[], Iterator[object]]) -> None:
        self._start = start
        self._steps: Iterator[object] | None = None

    @property
    def is_open(self) -> bool:
        return self._steps is not None

    def take_turn(self) -> None:
        steps, self._steps = self._steps or self._start(), None
        until = time.monotonic() + _TURN_S
        if any(time.monotonic() > until for _ in steps):
            self._steps = steps


class DeriveTask:
    """Derives and builds statements by turns. A backlog delays deriving, but no statement that is due."""

    name = "derive"

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._courses = CourseCache()
        self._deriving = _Pass(partial(derive, context.store, self._courses, context.settings.statements))
        self._building = _Pass(self._build_statements)
        self._derived_us = context.store.clock()
        # Fewer rounds are cheaper, but must add little to the wait after a closing event.
        self._interval_s = min(max(0.5, context.settings.statements.after_close_s / 5), 1)

    def step(self) -> float:
        if self._deriving.is_open or self._may_derive():
            self._deriving.take_turn()
            self._derived_us = self._context.store.clock()
        self._building.take_turn()
        return (
            0
            if self._deriving.is_open or self._building.is_open
            else self._context.pace.pause(self._interval_s)
        )

    def close(self) -> None:
        """Do nothing: dirty days and pending totals wait in the store for the next start."""

    def _build_statements(self) -> Iterator[None]:
        for made in build_statements(self._context.store, self._courses, self._context.settings.statements):
            self._context.metrics.made.inc(made)
            yield

    def _may_derive(self) -> bool:
        store, longest_wait_s = self._context.store, self._context.settings.statements.longest_wait_s
        if abs(store.clock() - self._derived_us) >= min(_LONGEST_DELAY_S, longest_wait_s / 2) * SECOND:
            return True
        with store.read() as db:
            return not in_backlog(db)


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
        return self._context.pace.pause(_PUBLISH_INTERVAL_S)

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
