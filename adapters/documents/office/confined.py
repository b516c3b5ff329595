"""Runs a program confined to one folder, within limits of memory and time."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lector.adapters.documents.limits import MEGABYTE

_LAUNCHER = (sys.executable, "-P", "-m", "lector.adapters.documents.office.launcher")


def run_confined(
    command: list[str], folder: Path, megabytes: float, seconds: float, variables: Mapping[str, str]
) -> int:
    """Return the program's exit status. Blocks; raises `subprocess.TimeoutExpired`."""
    # Our own environment holds secrets, such as the database's password.
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    environment |= {"HOME": str(folder), "TMPDIR": str(folder), "LC_ALL": "C.UTF-8", **variables}
    with subprocess.Popen(
        [*_LAUNCHER, str(folder), str(int(megabytes * MEGABYTE)), *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=environment,
        start_new_session=True,
    ) as launcher:
        try:
            return launcher.wait(seconds)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(launcher.pid, signal.SIGKILL)
