"""Gives the pictures, text layers, bookmarks and download of a PDF or an office file, each made once."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec

from lector.adapters.child_process import ChildProcess
from lector.adapters.documents import sandbox
from lector.adapters.documents.formats import cause_of
from lector.adapters.documents.limits import DeckLimits, UnreadableDeck
from lector.adapters.documents.office.libreoffice import OFFICE_SUFFIXES, LibreOfficeUnavailable
from lector.adapters.documents.office.suffixes import POWERPOINT_SUFFIXES
from lector.adapters.documents.pages.content import DeckContent, content_of
from lector.adapters.documents.pages.job_queue import Busy, JobQueue, Priority
from lector.adapters.documents.pages.records import Overview
from lector.adapters.materials.files import fingerprint
from lector.scoring.errors import UsageError

DRAWN_SUFFIXES = (".pdf", *OFFICE_SUFFIXES)
MAX_WAITING = 256
FAILURE_KEPT_S = 300

T = TypeVar("T")
_Write = Callable[[ChildProcess, Path], object]


class PageCache:
    """Safe from any thread, and several processes may share `cache_dir`. Pages count from 1.

    A method that returns a future never blocks, and the future is done already if the file is cached. Open
    the file within a minute. The future fails with UnreadableDeck if the deck cannot be shown (which includes
    LibreOfficeUnavailable), with DeckChanged if that revision is gone, with Busy if too many jobs wait, with
    CacheError if the folder cannot be written, and with UsageError for a page that the deck does not have.
    """

    def __init__(
        self,
        cache_dir: Path,
        limits: DeckLimits = DeckLimits(),
        *,
        max_waiting: int = MAX_WAITING,
        monotonic: Callable[[], float] = time.monotonic,
    ) -> None:
        self._files = sandbox.disk_cache(cache_dir, limits)
        self._limits = limits
        self._monotonic = monotonic
        # Work on a whole deck takes seconds, so it has queues of its own and holds up no page.
        self._conversions, self._downloads, self._pages = (
            JobQueue(ChildProcess(sandbox.WORKER), max_waiting) for _ in range(3)
        )
        self._failures: dict[str, tuple[float, str]] = {}
        self._contents: dict[Path, tuple[str, DeckContent]] = {}
        self._hashing = threading.Lock()

    def content(self, path: Path) -> DeckContent:
        """Identify the file as it is now. Blocks to read a file that has changed; raises UnreadableDeck."""
        if path.suffix.lower() not in DRAWN_SUFFIXES:
            raise UsageError(f"Only {', '.join(DRAWN_SUFFIXES)} files have pictures.")
        try:
            stamp, _ = fingerprint(path)
        except OSError as error:
            raise UnreadableDeck(cause_of(path, error)) from error
        if self._contents.get(path, ("",))[0] != stamp:
            with self._hashing:
                if self._contents.get(path, ("",))[0] != stamp:
                    self._contents[path] = stamp, content_of(path, self._limits)
        return self._contents[path][1]

    def picture(
        self, deck: DeckContent, page: int, width_px: int, priority: Priority = Priority.IN_VIEW
    ) -> Future[Path]:
        """Return a page as a WebP file; narrower than asked if it would be higher than `MAX_SIDE_PX`."""
        sandbox.check_width(width_px)
        return self._of_page(deck, f"{page:d}.{width_px:d}.webp", priority, "picture", page, int(width_px))

    def png(self, deck: DeckContent, page: int, width_px: int, priority: Priority) -> Future[Path]:
        """Return the same picture as a PNG file."""
        sandbox.check_width(width_px)
        return self._of_page(deck, f"{page:d}.{width_px:d}.png", priority, "png", page, int(width_px))

    def text_layer(self, deck: DeckContent, page: int, priority: Priority = Priority.IN_VIEW) -> Future[Path]:
        """Return a page's `TextLayer` as a JSON file."""
        return self._of_page(deck, f"{page:d}.json", priority, "text layer", page)

    def overview(self, deck: DeckContent, page_count: int) -> Future[Overview]:
        """Return the pages' sizes and the bookmarks. Ask for this before any picture is shown.

        `page_count` is the number of slides that the topics know. If the pictures would number otherwise,
        the future fails with UnreadableDeck.
        """

        def checked(path: Path) -> Overview:
            overview = msgspec.json.decode(path.read_bytes(), type=Overview)
            if len(overview.sizes) != page_count:
                raise UnreadableDeck(
                    f"has {len(overview.sizes)} pages, but had {page_count} when it was read"
                )
            return overview

        return _then(
            self._from_pdf(self._pages, deck, "overview.json", Priority.IN_VIEW, "overview"), checked
        )

    def hidden_pages(self, deck: DeckContent) -> Future[frozenset[int]]:
        """Return the pages of a PPTX file's hidden slides, which are drawn blank. Needs no LibreOffice."""
        if deck.suffix not in POWERPOINT_SUFFIXES:
            return _done(frozenset())

        def write(child: ChildProcess, target: Path) -> None:
            seconds = self._limits.max_parsing_seconds
            sandbox.run_on_copy(child, "hidden pages", seconds, deck, target, self._limits)

        listed = self._get(self._pages, f"{deck.digest}.hidden.json", write, Priority.IN_VIEW)
        return _then(listed, lambda path: msgspec.json.decode(path.read_bytes(), type=frozenset[int]))

    def download(self, deck: DeckContent) -> Future[Path]:
        """Return the PDF as it is shown, without comments, attachments or scripts."""
        return self._from_pdf(self._downloads, deck, "download.pdf", Priority.IN_VIEW, "download")

    def prepare(self, deck: DeckContent, priority: Priority = Priority.AHEAD) -> Future[Path]:
        """Convert or copy the deck, as the other methods do when they need to. Never send this file out."""

        def write(child: ChildProcess, target: Path) -> None:
            sandbox.write_pdf(child, deck, self._limits, target)

        queue = self._pages if deck.suffix == ".pdf" else self._conversions
        return self._get(queue, sandbox.pdf_name(deck), write, priority)

    def close(self) -> None:
        """Refuse what is waiting, and end the child processes."""
        for queue in (self._conversions, self._downloads, self._pages):
            queue.close()

    def _of_page(
        self, deck: DeckContent, ending: str, priority: Priority, job: str, page: int, *args: int
    ) -> Future[Path]:
        if not 1 <= page <= self._limits.max_pages:
            raise UsageError(f"The deck has no page {page}.")
        return self._from_pdf(self._pages, deck, ending, priority, job, page, *args)

    def _from_pdf(
        self, queue: JobQueue, deck: DeckContent, ending: str, priority: Priority, job: str, *args: int
    ) -> Future[Path]:
        name = f"{deck.digest}.{ending}"
        if found := self._files.find(name):
            return _done(found)
        pdf = self.prepare(deck, priority)
        if pdf.done() and pdf.exception():
            return pdf
        seconds = self._limits.max_parsing_seconds if job == "download" else sandbox.MAX_DRAWING_SECONDS

        def write(child: ChildProcess, target: Path) -> None:
            if not self._files.find(pdf.result().name):  # It was evicted while this job waited.
                raise Busy
            sandbox.run_job(child, job, type(None), seconds, pdf.result(), target, *args)

        return self._get(queue, name, write, priority, pdf)

    def _get(
        self, queue: JobQueue, name: str, write: _Write, priority: Priority, after: Future[Path] | None = None
    ) -> Future[Path]:
        if found := self._files.find(name):
            return _done(found)
        if cause := self._recent_failure(name):
            failed: Future[Path] = Future()
            failed.set_exception(UnreadableDeck(cause))
            return failed
        return queue.submit(name, partial(self._make, name, write), priority, after)

    def _make(self, name: str, write: _Write, child: ChildProcess) -> Path:
        try:
            return self._files.make(name, partial(write, child))
        except LibreOfficeUnavailable:  # This is quick to find out, and may change at any moment.
            raise
        except UnreadableDeck as error:
            for old in list(self._failures):
                self._recent_failure(old)
            self._failures[name] = self._monotonic() + FAILURE_KEPT_S, str(error)
            raise

    def _recent_failure(self, name: str) -> str | None:
        """Return why the file could not be made, or forget that if it was long ago."""
        if failure := self._failures.get(name):
            until_s, cause = failure
            if until_s > self._monotonic():
                return cause
            self._failures.pop(name, None)
        return None


def _done(value: T) -> Future[T]:
    future: Future[T] = Future()
    future.set_result(value)
    return future


def _then(file: Future[Path], read: Callable[[Path], T]) -> Future[T]:
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def finish(_: object) -> None:
        try:
            future.set_result(read(file.result()))
        except Exception as error:  # It is raised to the caller.
            future.set_exception(error)

    file.add_done_callback(finish)
    return future
