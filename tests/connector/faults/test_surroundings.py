"""The broker, the database, the disk and the LRS fail."""

import json
import resource

import pytest

from tests.connector.site import lector, rows_of
from tests.services.proxy import Reply

UNLIMITED = resource.RLIM_INFINITY


def test_the_broker_and_the_database_restart(trial, request):
    with trial.service() as service:
        trial.progress(service, 0.2)
        trial.feed(0.2)
        trial.kafka.restart()
        trial.progress(service, 0.2)
        if not trial.site.store.path:
            postgres = request.getfixturevalue("postgres")
            trial.feed(0.1)
            postgres.stop(kill=True)
            trial.feed(0.1)
            service.wait_for(lambda: "the store" in service.output())
            postgres.start()
        trial.finish(service)


def test_a_full_disk_loses_nothing(trial, request):
    """A limit on the size of files makes writes fail as a full disk does."""
    postgres = None if trial.site.store.path else request.getfixturevalue("postgres")
    with trial.service() as service:
        trial.progress(service, 0.3)
        try:
            if postgres:
                postgres.limit_files(20_000)
            else:
                resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (20_000, UNLIMITED))
            trial.feed(0.4)
            service.wait_for(lambda: "the store" in service.output())
        finally:
            if postgres:
                postgres.stop(kill=True)
                postgres.start()
            else:
                resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (UNLIMITED, UNLIMITED))
        trial.finish(service)


def test_the_lrs_goes_down_loses_replies_and_turns_us_away(trial):
    proxy = trial.proxy

    def drained():
        return not trial.sinks()["lrs"].queued

    with trial.service() as service:
        proxy.down = True
        trial.progress(service, 0.15)
        service.wait_for(lambda: trial.sinks()["lrs"].error and not trial.sinks()["file"].queued)
        proxy.heal()
        proxy.lose_replies = 2
        service.wait_for(drained)

        proxy.fail(401)
        trial.feed(0.15)
        service.wait_for(lambda: "401" in (trial.sinks()["lrs"].error or ""))
        proxy.fail(429, times=2, retry_after=1)
        service.wait_for(drained)

        proxy.max_bytes = 4000
        trial.progress(service, 0.15)
        service.wait_for(drained)
        proxy.heal()
        trial.finish(service)
        assert trial.lrs.password not in service.output()


@pytest.mark.parametrize("status", [400, 409])
@pytest.mark.parametrize("trial", ["postgres-learning_locker"], indirect=True)
def test_an_lrs_that_refuses_a_batch_with_a_repeat_in_it(trial, status):
    """As TRAX does for any repeat, and the others do for one that they have respelt."""
    seen = set()

    def refuse_repeats(request):
        ids = {one["id"] for one in json.loads(request.body)} if request.method == "POST" else set()
        if ids & seen:
            return Reply(status, b"exists already")
        seen.update(ids)
        return None

    trial.proxy.intercept, trial.proxy.lose_replies = refuse_repeats, 1
    with trial.service() as service:
        trial.progress(service, 0.3)
        trial.finish(service)


def test_one_refused_statement_holds_up_no_other_and_can_be_retried(trial):
    first = []
    trial.proxy.refuse = lambda statement: statement["id"] == (first.append(statement["id"]) or first[0])
    trial.feed(1)
    with trial.service() as service:
        service.wait_for(lambda: first and trial.sinks()["lrs"].refused and not trial.sinks()["lrs"].queued)
        (refused,) = rows_of(lector("export", "refused", "--config", trial.config).stdout)
        assert (refused["id"], "refused by the proxy" in refused["reason"]) == (first[0], True)
        trial.proxy.heal()
        lector("retry", "--config", trial.config)
        trial.finish(service)
