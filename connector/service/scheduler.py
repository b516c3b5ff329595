"""Schedules the periodic jobs. A job never runs twice at once."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from typing import Any

from apscheduler.schedulers.background import BackgroundScheduler

from lector.connector.admin.retention import purge
from lector.connector.analytics.risk_job import score_courses
from lector.connector.service.context import ServiceContext
from lector.connector.service.refresh_job import RefreshJob
from lector.scoring.calendar import from_us

_LISTEN_S = 2
_PURGE_S = 3600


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
    if "derive" in stages:
        proceed = context.supervisor.should_continue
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
