"""A child process for the parsers, so that one that crashes or hangs takes nothing else down."""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from lector.scoring.errors import LectorError

# Not multiprocessing: its daemons may have no children, and it imports the parent's main module again.
_COMMAND = (sys.executable, "-P", "-m", "lector.adapters.documents.worker")


class ParserDied(Exception):
    """`late` if we killed it for taking too long."""

    def __init__(self, late: bool) -> None:
        self.late = late


class ParserProcess:
    """A line of JSON in, a line of JSON out. For one thread only: the child dies when that thread ends."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, job: str, path: Path, settings: dict[str, Any], seconds: float) -> Any:
        """The reply of a job in `child`, which is started if none is running.

        Raises `ParserDied`, or `LectorError` if no child starts, since that is no fault of the file.
        """
        process = self._process if self._process and self._process.poll() is None else self._start()
        late = threading.Event()

        def give_up() -> None:
            late.set()
            process.kill()

        timer = threading.Timer(seconds, give_up)
        timer.start()
        try:
            reply = _exchange(process, json.dumps([job, str(path.absolute()), settings]))
        finally:
            timer.cancel()
            timer.join()
        if late.is_set() or not reply.endswith(b"\n"):
            self.close()
            raise ParserDied(late.is_set())
        return json.loads(reply)

    def close(self) -> None:
        if self._process:
            with suppress(BrokenPipeError), self._process:
                self._process.kill()
            self._process = None

    def _start(self) -> subprocess.Popen[bytes]:
        self.close()
        process = self._process = subprocess.Popen(_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert process.stdout
        if not process.stdout.readline():
            self.close()
            raise LectorError("The process that parses decks did not start; reinstall lector-xapi.")
        return process


def _exchange(process: subprocess.Popen[bytes], request: str) -> bytes:
    """The reply; cut short or empty if the child died."""
    assert process.stdin and process.stdout
    try:
        process.stdin.write(request.encode() + b"\n")
        process.stdin.flush()
    except BrokenPipeError:
        return b""
    return process.stdout.readline()
