import os
import pickle
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

from lector.adapters.child_process import ChildDied, ChildProcess, serve
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.slides import Deck, Slide


def echo(progress, value):
    print("a library's chatter", flush=True)
    progress("Echoing", 1, 2)
    return value


def fail(progress, kind):
    raise kind("no luck")


def hang(progress):
    progress("Hanging", 0, 1)
    time.sleep(600)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def forge(progress, path):
    """Write a pickle where the replies go: the first descriptor that the child opened."""
    os.write(3, pickle.dumps(Trap(path)) + b"\n")


@pytest.fixture
def child(monkeypatch):
    """A child that serves this module's jobs."""
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    child = ChildProcess("tests.adapters.test_child_process")
    yield child
    child.stop()


def test_a_result_comes_back_typed_after_its_progress_reports(child):
    deck, reports = Deck("caf\udce9.pdf", (Slide("待ち行列", "a\nb"),)), []
    assert child.call("echo", deck, reply=Deck, progress=lambda *report: reports.append(report)) == deck
    assert reports == [("Echoing", 1, 2)]


@pytest.mark.parametrize("kind", [LectorError, UsageError])
def test_an_error_keeps_its_kind_and_the_child(child, kind):
    with pytest.raises(LectorError, match="no luck") as raised:
        child.call("fail", kind, reply=str)
    assert raised.type is kind and child.is_running()


@pytest.mark.parametrize(
    ("job", "args", "seconds", "cause"),
    [("hang", (), 0.1, "timeout"), ("fail", (KeyError,), None, "crash"), ("echo", (7,), None, "crash")],
    ids=["too slow", "a crash", "a reply of the wrong type"],
)
def test_a_child_that_gives_no_answer_is_replaced(child, job, args, seconds, cause):
    with pytest.raises(ChildDied) as raised:
        child.call(job, *args, reply=str, seconds=seconds)
    assert raised.value.cause == cause
    assert child.call("echo", "again", reply=str) == "again"


def test_a_reply_is_never_unpickled(child, tmp_path):
    with pytest.raises(ChildDied):
        child.call("forge", tmp_path / "sprung", reply=type(None))
    assert not (tmp_path / "sprung").exists()


def test_another_thread_can_kill_the_child(child):
    working = Event()
    with ThreadPoolExecutor() as pool:
        call = pool.submit(child.call, "hang", reply=str, progress=lambda *_: working.set())
        assert working.wait(60)
        child.kill()
        assert call.exception().cause == "crash"


def test_a_child_that_cannot_start():
    with pytest.raises(ChildDied) as raised:
        ChildProcess("lector.no_such_module").call("echo", 1, reply=int)
    assert raised.value.cause == "start"


if __name__ == "__main__":
    serve({"echo": echo, "fail": fail, "hang": hang, "forge": forge})
