"""`lector run`, forked from a process that has imported everything, which saves seconds at each start."""

import multiprocessing
import os
import sys
import tempfile
import threading
from multiprocessing.connection import wait
from pathlib import Path

from lector.connector.cli.main import main
from tests.connector.running import Running

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        *("tests.benchmarks.forked", "tests.benchmarks.load", "tests.connector.faults.trial"),
        *(
            f"tests.{name}"
            for name in ("connector.campus", "services.broker", "services.lrs", "services.postgres")
        ),
        *(f"lector.connector.{name}" for name in ("service.run", "config.loader")),
        *("sqlalchemy.dialects.postgresql.psycopg", "apscheduler.triggers.interval", "httpcore"),
    ]
)


class _Process(_PROCESSES.Process):
    """Has the methods of `Popen` that `Running` calls."""

    _polling = threading.Lock()
    """A start polls every process. Of two threads that poll one at the same time, the later gets 255."""

    def start(self):
        with self._polling:
            super().start()

    def poll(self):
        with self._polling:
            return self.exitcode

    def wait(self, timeout_s=None):
        wait([self.sentinel], timeout_s)
        return self.poll()

    def send_signal(self, number):
        os.kill(self.pid, number)


class Forked(Running):
    """`prepare` is called in the new process, before the command."""

    def __init__(self, config, *arguments, prepare=None):
        self._log = tempfile.NamedTemporaryFile(dir=config.parent, suffix=".log")  # noqa: SIM115
        call = ["run", "--config", str(config), *arguments]
        self.process = _Process(target=_run, args=(call, self._log.name, prepare))
        self.process.start()


def cpu_seconds(pid):
    """The CPU time of a process, with that of its children that have ended."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def _run(call, log, prepare):
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), sys.stderr.fileno())
    sys.argv[1:] = call
    if prepare:
        prepare()
    main()
