"""The jobs that run now and then, each never twice at once."""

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

_LISTEN_S = 2
_PURGE_S = 3600


@contextmanager
def scheduled(worker: ServiceContext, stages: Collection[str]) -> Iterator[None]:
    scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})

    def every(seconds: float, name: str, job: Callable[[], object]) -> Any:
        """From now on. The job should ask `worker.supervisor.should_continue()` between its parts."""
        attempt = worker.supervisor.attempt
        return scheduler.add_job(attempt, "interval", (name, job), seconds=seconds, next_run_time=_now())

    refreshing = RefreshJob(worker)
    if "refresh" in stages:
        refresh = every(worker.settings.materials.refresh_s, "refresh", refreshing.refresh)
        every(_LISTEN_S, "listen", lambda: refreshing.is_wanted() and refresh.modify(next_run_time=_now()))
    if "derive" in stages:
        going = worker.supervisor.should_continue
        every(_PURGE_S, "retention", lambda: all(going() for _ in purge(worker.store, worker.settings)))
        scoring = partial(score_courses, worker.store, worker.settings)
        every(worker.settings.risk.every_s, "risk", lambda: all(going() for _ in scoring()))
    scheduler.start()
    try:
        yield
    finally:
        scheduler.pause()
        refreshing.model.interrupt()
        scheduler.shutdown()
        refreshing.close()


def _now() -> datetime:
    return datetime.now(UTC)
