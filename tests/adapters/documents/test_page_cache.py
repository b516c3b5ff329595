import os
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

from lector.adapters.child_process import ChildProcess
from lector.adapters.documents import sandbox
from lector.adapters.documents.limits import UnreadableDeck
from lector.adapters.documents.pages.content import DeckChanged, DeckContent
from lector.adapters.documents.pages.disk_cache import CacheError, DiskCache
from lector.adapters.documents.pages.job_queue import Busy, JobQueue, Priority
from lector.adapters.documents.pages.page_cache import FAILURE_KEPT_S, PageCache
from lector.scoring.errors import UsageError
from tests.adapters.documents.files import slide, write_pdf


def name(letter):
    return f"{letter * 64}.webp"


@pytest.fixture
def pdf(tmp_path):
    return write_pdf(tmp_path / "a.pdf", [slide("Queues"), slide("Stacks")])


@pytest.fixture
def now():
    return [0]


@pytest.fixture
def cache(tmp_path, now):
    with closing(PageCache(tmp_path / "cache", monotonic=lambda: now[0])) as cache:
        yield cache


@pytest.fixture
def jobs(monkeypatch):
    done, run = [], sandbox.run_job
    monkeypatch.setattr(
        sandbox, "run_job", lambda child, job, *more: done.append(job) or run(child, job, *more)
    )
    return done


def test_a_class_draws_a_page_once(cache, pdf, jobs, tmp_path):
    with ThreadPoolExecutor(30) as pool:
        asked = list(pool.map(lambda _: cache.picture(cache.content(pdf), 2, 320), range(300)))
    assert not asked[0].cancel()
    [path] = {future.result() for future in asked}
    with Image.open(path) as picture:
        assert (picture.format, picture.size) == ("WEBP", (320, 240))
    later = PageCache(tmp_path / "cache")
    later.close()  # It can start nothing now.
    renamed = pdf.rename(tmp_path / "b.pdf")
    assert later.picture(later.content(renamed), 2, 320).result(timeout=0) == path
    assert jobs == ["picture"]


def test_two_processes_make_a_file_once(tmp_path):
    script = f"""
import pathlib, sys, time
from lector.adapters.documents.pages.disk_cache import DiskCache
def write(path):
    print("made")
    path.write_text("half")
    time.sleep(0.5)
    path.write_text("whole")
print(flush=True)
sys.stdin.read()
print(DiskCache(pathlib.Path({str(tmp_path)!r}), 100).make({name("a")!r}, write).read_text())
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", script], **pipes) as one,
        subprocess.Popen([sys.executable, "-c", script], **pipes) as other,
    ):
        assert one.stdout.readline() and other.stdout.readline()
        one.stdin.close()
        other.stdin.close()
        assert sorted((one.stdout.read() + other.stdout.read()).split()) == ["made", "whole", "whole"]
    assert [path.name for path in tmp_path.iterdir()] == [name("a")]


def test_an_open_revision_outlives_its_file(cache, pdf, tmp_path):
    old, unseen = cache.content(pdf), cache.content(write_pdf(tmp_path / "b.pdf", [slide("Heaps")]))
    cache.overview(old, 2).result()
    for deck in (old, unseen):
        write_pdf(deck.path, [slide("Trees")])
    assert "Stacks" in cache.text_layer(old, 2).result().read_text()
    assert "Trees" in cache.text_layer(cache.content(pdf), 1).result().read_text()
    with pytest.raises(DeckChanged):
        cache.picture(unseen, 1, 100).result()


def test_wrong_requests(cache, pdf):
    deck = cache.content(pdf)
    for page, width in [(0, 100), (3, 100), (10**400, 100), (1, 0), (1, 5000)]:
        with pytest.raises(UsageError):
            cache.picture(deck, page, width).result()
    with pytest.raises(UsageError):
        DeckContent(pdf, "../a")
    with pytest.raises(UnreadableDeck, match="has 2 pages, but had 3"):
        cache.overview(deck, 3).result()
    with pytest.raises(UnreadableDeck, match="cannot be opened"):
        cache.content(pdf.with_name("gone.pdf"))


def test_a_picture_that_takes_too_long_holds_up_no_later_one(cache, pdf, monkeypatch):
    deck = cache.content(pdf)
    with monkeypatch.context() as patch, pytest.raises(UnreadableDeck, match="took over"):
        patch.setattr(sandbox, "MAX_DRAWING_SECONDS", 1e-6)
        cache.picture(deck, 1, 4000).result()
    assert cache.png(deck, 1, 100, Priority.IN_VIEW).result().read_bytes().startswith(b"\x89PNG")


def test_a_failure_is_remembered_briefly(cache, pdf, jobs, now):
    pdf.write_text("<html>")
    for now[0], tries in [(0, 1), (FAILURE_KEPT_S - 1, 1), (FAILURE_KEPT_S + 1, 2)]:
        with pytest.raises(UnreadableDeck, match="is damaged"):
            cache.picture(cache.content(pdf), 1, 100).result()
        assert len(jobs) == tries


def test_the_page_in_view_comes_first_and_a_full_queue_refuses():
    order, started, release = [], threading.Event(), threading.Event()
    with closing(JobQueue(ChildProcess(sandbox.WORKER), max_waiting=5)) as queue:

        def ask(job, priority):
            return queue.submit(job, lambda _: order.append(job), priority, None)

        queue.submit("running", lambda _: started.set() or release.wait(), Priority.AHEAD, None)
        started.wait()
        small, dropped = ask("small", Priority.THUMBNAIL), ask("dropped", Priority.THUMBNAIL)
        ask("ahead", Priority.AHEAD)
        reached = ask("reached", Priority.AHEAD)
        ask("left", Priority.IN_VIEW)
        assert isinstance(ask("refused", Priority.THUMBNAIL).exception(timeout=0), Busy)
        assert ask("reached", Priority.IN_VIEW) is reached
        ask("shown", Priority.IN_VIEW)
        assert isinstance(dropped.exception(timeout=0), Busy)
        release.set()
        small.result()
    assert order == ["shown", "reached", "left", "ahead", "small"]


def test_a_slow_conversion_holds_up_no_other_deck():
    conversion = Future()
    with closing(JobQueue(ChildProcess(sandbox.WORKER), max_waiting=5)) as queue:
        waiting = queue.submit("a", lambda _: Path("a"), Priority.IN_VIEW, conversion)
        assert queue.submit("b", lambda _: Path("b"), Priority.THUMBNAIL, None).result() == Path("b")
        assert not waiting.done()
        conversion.set_result(Path("a.pdf"))
        assert waiting.result() == Path("a")


def test_the_least_recently_used_are_evicted(tmp_path):
    files = DiskCache(tmp_path, 400)
    (tmp_path / "notes.txt").write_bytes(bytes(1000))
    os.utime(tmp_path / "notes.txt", (0, 0))
    for used_s, letter in enumerate("abc"):
        os.utime(files.make(name(letter), lambda path: path.write_bytes(bytes(100))), (used_s, used_s))
    files.find(name("a"))
    files.make(name("d"), lambda path: path.write_bytes(bytes(100)))
    assert sorted(path.name for path in tmp_path.iterdir()) == [*map(name, "acd"), "notes.txt"]


def test_a_failed_write_leaves_nothing(tmp_path):
    def write(path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    with pytest.raises(CacheError, match="No space"):
        DiskCache(tmp_path, 400).make(name("a"), write)
    assert not list(tmp_path.iterdir())
