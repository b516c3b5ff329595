"""Job locks and exclusive transactions."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from lector.connector.store.locks import job_lock
from tests.services.gates import blocked_sessions
from tests.services.server import wait_for

on_postgres = pytest.mark.parametrize("database", ["postgres"], indirect=True)

HOLDER = """
import sys
from lector.connector.store.database import Store
from lector.connector.store.locks import job_lock
with job_lock(Store(sys.argv[1]), "job") as held:
    print(held, flush=True)
    sys.stdin.read()
"""


def is_free(store, job):
    with job_lock(store, job) as held:
        return held


def test_a_job_lock_has_one_holder_until_its_block_ends(site):
    with job_lock(site.store, "job") as held:
        assert (held, is_free(site.store, "job"), is_free(site.store, "other")) == (True, False, True)
    assert is_free(site.store, "job")


def test_a_job_lock_ends_with_its_process(site):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOLDER, site.database], **pipes) as holder:
        assert holder.stdout.readline() == "True\n"
        assert not is_free(site.store, "job")
        holder.kill()
    assert wait_for(lambda: is_free(site.store, "job"))


@on_postgres
@pytest.mark.parametrize(("first", "second"), [(False, False), (False, True), (True, False), (True, True)])
def test_a_writer_waits_only_if_either_transaction_is_exclusive(site, first, second):
    def write():
        with site.store.write(exclusive=second):
            pass

    with ThreadPoolExecutor() as pool:
        with site.store.write(exclusive=first):
            writing = pool.submit(write)
            wait_for(lambda: writing.done() or blocked_sessions(site.database))
            assert writing.done() == (not first and not second)
        writing.result(60)


@on_postgres
def test_the_server_ends_a_silent_writer_after_30_seconds(site):
    with site.store.write() as db:
        assert db.exec_driver_sql("SHOW idle_in_transaction_session_timeout").scalar() == "30s"
