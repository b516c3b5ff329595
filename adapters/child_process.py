"""Runs jobs in a child process, so that one that crashes or hangs takes nothing else down.

The parent uses `ChildProcess`, and the child `serve`. Requests are pickled. Replies are lines of JSON,
checked against a type, because a child that has parsed an untrusted file cannot be trusted either.
"""

import ctypes
import json  # Unlike msgspec's, it carries the lone surrogates of a file name that is not UTF-8.
import os
import pickle
import runpy
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Literal, TypeVar

import msgspec

from lector.adapters.libraries import BrokenLibrary, broken_library
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.progress import Progress, silent

T = TypeVar("T")
_PR_SET_PDEATHSIG = 1
_ERRORS = {"error": LectorError, "usage error": UsageError, "broken library": BrokenLibrary}


class ChildDied(Exception):
    """The child gave no answer: it did not start, ran out of time, or crashed or was killed."""

    def __init__(self, cause: Literal["start", "timeout", "crash"]) -> None:
        self.cause = cause


class ChildProcess:
    """Calls the jobs that a module serves. It is for one thread: the child dies when that thread ends."""

    def __init__(self, module: str) -> None:
        # Not multiprocessing: its daemons may have no children, and it imports the main module again.
        self._command = (sys.executable, "-P", "-m", __name__, module)
        self._process: subprocess.Popen[bytes] | None = None

    def call(
        self,
        job: str,
        *args: object,
        reply: type[T],
        seconds: float | None = None,
        progress: Progress = silent,
    ) -> T:
        """Return the job's result, or raise its LectorError. After ChildDied, a new child is started."""
        process = self._process or self._start()
        assert process.stdin and process.stdout
        late = threading.Event()

        def give_up() -> None:
            late.set()
            process.kill()

        timer = threading.Timer(seconds, give_up)  # type: ignore[arg-type]  # With None it waits to be cancelled.
        timer.start()
        try:
            pickle.dump((job, args), process.stdin)
            process.stdin.flush()
            while True:
                kind, value = msgspec.convert(json.loads(process.stdout.readline()), tuple[str, object])
                if kind in _ERRORS:
                    raise _ERRORS[kind](value)
                if kind == "result":
                    return msgspec.convert(value, reply)
                progress(*msgspec.convert(value, tuple[str, int, int]))
        except (BrokenPipeError, ValueError, RecursionError, msgspec.ValidationError):
            self.stop()
            raise ChildDied("timeout" if late.is_set() else "crash") from None
        finally:
            timer.cancel()
            timer.join()
            if late.is_set():
                self.stop()

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def kill(self) -> None:
        """Kill the child from any thread, so that the current or next call raises ChildDied."""
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        """End the child, which frees its memory. The next call starts another."""
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()

    def _start(self) -> subprocess.Popen[bytes]:
        process = self._process = subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert process.stdout
        if (greeting := process.stdout.readline()) != b'["ready", null]\n':
            self.stop()
            if greeting.startswith(b'["broken library"'):
                raise BrokenLibrary(json.loads(greeting)[1])
            raise ChildDied("start")
        return process


def serve(jobs: Mapping[str, Callable[..., object]]) -> None:
    """Answer the parent until its input ends. A job takes a Progress, then the arguments of the call."""
    _tie_to_parent()
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What a library prints must not get among the replies.

    def send(kind: str, value: object = None) -> None:
        print(json.dumps([kind, msgspec.to_builtins(value)]), file=replies, flush=True)

    send("ready")
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        job, args = pickle.load(sys.stdin.buffer)
        try:
            send("result", jobs[job](lambda *report: send("progress", report), *args))
        except Exception as error:
            if broken := broken_library(error):
                send("broken library", str(broken))
            elif isinstance(error, LectorError):
                send("usage error" if isinstance(error, UsageError) else "error", str(error))
            else:
                raise


def _tie_to_parent() -> None:
    """Make this process die with its parent, and only then."""
    if sys.platform == "linux":
        # The kernel sees to it, even while a library holds the interpreter's lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    else:
        threading.Thread(target=_watch, args=(os.getppid(),), daemon=True).start()
    # A stop sent to the whole process group is the parent's to act on: it must not read as a failure.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _watch(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _run(module: str) -> None:
    """Run the module that serves the jobs, or tell the parent which library it cannot import."""
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    except Exception as error:
        if not (broken := broken_library(error)):
            raise
        print(json.dumps(["broken library", str(broken)]))


if __name__ == "__main__":
    _run(sys.argv[1])
