"""Starts the service's tasks and scheduled jobs, and stops them cleanly."""

import os
import signal
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

import structlog
from apscheduler.schedulers.background import BackgroundScheduler

from lector.connector.admin.clock_check import check_clock
from lector.connector.admin.retention import purge
from lector.connector.analytics.risk_job import score_courses
from lector.connector.config.settings import Settings
from lector.connector.pipeline.aliases import apply_aliases
from lector.connector.pipeline.ingest.offset_gaps import behind
from lector.connector.pipeline.sinks import configured_sinks
from lector.connector.service.confirm_task import ConfirmTask
from lector.connector.service.context import ServiceContext
from lector.connector.service.health import probes
from lector.connector.service.ingest_tasks import KafkaIngestTask, LrsIngestTask, report_gaps
from lector.connector.service.metrics import Metrics
from lector.connector.service.refresh_job import RefreshJob
from lector.connector.service.supervisor import Task
from lector.connector.service.tasks import DeriveTask, PublishTask
from lector.connector.store.activity_setting import save_keeping
from lector.connector.store.database import Store
from lector.connector.store.locks import job_lock
from lector.connector.store.outbox import register_sinks
from lector.connector.store.rule_history import save_rule
from lector.scoring.calendar import from_us
from lector.scoring.errors import LectorError

# Every write is a transaction, so work that has not ended by then can be dropped.
_GRACE_S = 8
_SIGNAL_CHECK_S = 0.5
_LISTEN_S, _CLOCK_S, _PURGE_S = 2, 60, 3600

log = structlog.get_logger()


def run_service(store: Store, settings: Settings, stages: Collection[str]) -> None:
    """Run the service until SIGTERM or SIGINT. Call this from the main thread."""
    context = stoppable_context(store, settings)
    with ExitStack() as stack:
        if store.path and not stack.enter_context(job_lock(store, "service")):
            raise LectorError(f"another `lector run` is using {store}; several workers need PostgreSQL")
        apply_settings(context, stages)
        stack.enter_context(probes(context))
        run_tasks(context, stages)


def stoppable_context(store: Store, settings: Settings) -> ServiceContext:
    """Make the service's context, and let SIGTERM and SIGINT stop it from now on."""
    context = ServiceContext(store, settings, Metrics(store))
    for number in (signal.SIGTERM, signal.SIGINT):
        # In a thread, because a handler that takes the event's lock could interrupt its holder.
        signal.signal(number, lambda *_: threading.Thread(target=context.supervisor.stopping.set).start())
    return context


def run_tasks(context: ServiceContext, stages: Collection[str], *more: Task) -> None:
    """Run these stages and further tasks until the service is asked to stop."""
    # Before any task notes the clock's time in the store.
    context.supervisor.attempt("clock", partial(check_clock, context.store, context.settings))
    if "derive" in stages:
        # Detect a restored backup before any statement is built. If Kafka is down, ingest does so later.
        with suppress(LectorError):
            report_gaps(context.store, behind(context.store, context.settings.kafka))
    deadline = threading.Timer(_GRACE_S, lambda: os._exit(int(context.supervisor.crashed)))
    with ExitStack() as stack:
        stack.callback(deadline.cancel)
        for task in [*_tasks(context, stages), *more]:
            context.supervisor.start(task)
        stack.enter_context(scheduled(context, stages))
        log.info("Started", store=str(context.store), stages=list(stages))
        # Only this thread runs signal handlers, and a signal that reaches another thread does not wake it.
        while not context.supervisor.stopping.wait(_SIGNAL_CHECK_S):
            pass
        deadline.start()
        context.supervisor.join()
    log.info("Stopped")
    if context.supervisor.crashed:
        raise LectorError("the service stopped after an unforeseen failure, which is logged above")


def apply_settings(context: ServiceContext, stages: Collection[str]) -> None:
    store, settings = context.store, context.settings
    register_sinks(store, [sink.name for sink in configured_sinks(settings)])
    save_keeping(store, settings.activity.keep)
    if "refresh" in stages:
        apply_aliases(store, settings)
    if "derive" in stages and save_rule(store, settings.reading):
        log.info("The reading rule has changed, from now on; `lector restate --rule` applies it to the past")


def _tasks(context: ServiceContext, stages: Collection[str]) -> Iterator[Task]:
    settings = context.settings
    if "ingest" in stages:
        if settings.kafka.servers:
            yield KafkaIngestTask(context)
        if settings.lrs_source.url:
            yield LrsIngestTask(context)
        if not (settings.kafka.servers or settings.lrs_source.url):
            log.warning("Neither kafka.servers nor lrs_source.url is set; only the reader brings reading")
    if "derive" in stages:
        yield DeriveTask(context)
    if "publish" in stages:
        yield from (PublishTask(context, sink) for sink in configured_sinks(settings))


@contextmanager
def scheduled(context: ServiceContext, stages: Collection[str]) -> Iterator[None]:
    scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})

    def now() -> datetime:
        return from_us(context.store.clock())

    def every(seconds: float, name: str, job: Callable[[], object]) -> Any:
        """Run a job now and at this interval. A long job should check `should_continue` as it goes."""
        attempt = context.supervisor.attempt
        return scheduler.add_job(attempt, "interval", (name, job), seconds=seconds, next_run_time=now())

    refresh_job = RefreshJob(context)
    if "refresh" in stages:
        refresh = every(context.settings.materials.refresh_s, "refresh", refresh_job.refresh)
        every(_LISTEN_S, "listen", lambda: refresh_job.is_wanted() and refresh.modify(next_run_time=now()))
        if confirmer := refresh_job.confirmer():
            context.supervisor.start(ConfirmTask(context.supervisor, confirmer))
    if "derive" in stages:
        proceed = context.supervisor.should_continue
        every(_CLOCK_S, "clock", partial(check_clock, context.store, context.settings))
        every(_PURGE_S, "retention", lambda: all(proceed() for _ in purge(context.store, context.settings)))
        scoring = partial(score_courses, context.store, context.settings)
        every(context.settings.risk.every_s, "risk", lambda: all(proceed() for _ in scoring()))
    scheduler.start()
    try:
        yield
    finally:
        scheduler.pause()
        refresh_job.model.interrupt()
        scheduler.shutdown()
        refresh_job.close()
