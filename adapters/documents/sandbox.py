"""Parses, converts and draws decks in a child process, so that a crash or a hang costs one file."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from lector.adapters.child_process import ChildDied, ChildProcess
from lector.adapters.documents.formats import CONVERTED_SUFFIXES, unreadable
from lector.adapters.documents.limits import MEGABYTE, DeckLimits, UnreadableDeck
from lector.adapters.documents.markdown.tools import MarkdownTool
from lector.adapters.documents.office.libreoffice import find_program
from lector.adapters.documents.pages.content import DeckChanged, DeckContent, content_of
from lector.adapters.documents.pages.disk_cache import CacheError, DiskCache
from lector.adapters.documents.pages.records import MAX_SIDE_PX
from lector.adapters.documents.rendered import RenderedDeck
from lector.adapters.libraries import BrokenLibrary
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.progress import Progress, silent
from lector.scoring.slides import Deck

T = TypeVar("T")
MAX_DRAWING_SECONDS = 20.0
_STEP = "Reading decks"
WORKER = "lector.adapters.documents.worker"


def read_decks(
    paths: Sequence[Path],
    limits: DeckLimits = DeckLimits(),
    progress: Progress = silent,
    tools: Mapping[Path, MarkdownTool | None] | None = None,
    *,
    cache_dir: Path | None = None,
) -> list[Deck]:
    """Run `read_deck` on each path, within the time limit. Blocks; callable from any thread or process.

    One child serves the whole call, and is replaced only if a deck takes it down. A deck that has to be
    converted is kept in `cache_dir`, where a `PageCache` finds it.
    Raises `LectorError` if no child starts, since that is no fault of a deck.
    """
    decks: list[Deck] = []
    child = ChildProcess(WORKER)
    try:
        for path in paths:
            progress(_STEP, len(decks), len(paths))
            decks.append(_read(child, path, limits, (tools or {}).get(path), cache_dir))
    finally:
        child.stop()
    if paths:
        progress(_STEP, len(decks), len(paths))
    return decks


def rendered_deck(
    path: Path, limits: DeckLimits = DeckLimits(), tool: MarkdownTool | None = None
) -> RenderedDeck:
    """Run `render_deck` in a child of its own, within the time limit. Blocks; raises LectorError."""
    child, seconds = ChildProcess(WORKER), limits.max_parsing_seconds
    try:
        return run_job(child, "render", RenderedDeck, seconds, path, limits, tool)
    except UnreadableDeck as error:
        raise LectorError(f"{path.name} {error}") from error
    finally:
        child.stop()


def check_width(width_px: int) -> None:
    if not 1 <= width_px <= MAX_SIDE_PX:
        raise UsageError(f"A picture is 1 to {MAX_SIDE_PX} pixels wide, not {width_px}.")


def disk_cache(cache_dir: Path, limits: DeckLimits) -> DiskCache:
    return DiskCache(cache_dir / "pages", limits.max_cache_megabytes * MEGABYTE)


def pdf_name(deck: DeckContent) -> str:
    return f"{deck.digest}.pdf"


def write_pdf(child: ChildProcess, deck: DeckContent, limits: DeckLimits, target: Path) -> None:
    """Write the PDF that a deck's pages are drawn from: its own copy, or what LibreOffice makes of it."""
    if deck.suffix == ".pdf":
        deck.copy_to(target)
    else:
        find_program(deck.suffix, limits)
        run_on_copy(
            child, "convert", limits.max_conversion_seconds + limits.max_parsing_seconds, deck, target, limits
        )


def run_on_copy(child: ChildProcess, job: str, seconds: float, deck: DeckContent, *args: object) -> None:
    """Run a job on a copy of the deck's file, which cannot change meanwhile."""
    with TemporaryDirectory(prefix="lector-") as folder:
        copy = Path(folder, f"deck{deck.suffix}")
        deck.copy_to(copy)
        run_job(child, job, type(None), seconds, copy, *args)


def run_job(child: ChildProcess, job: str, reply: type[T], seconds: float, path: Path, *args: object) -> T:
    """Run one of the worker's jobs on a file. Raises UnreadableDeck if the file is to blame."""
    if not child.is_running():
        child.stop()
    try:
        return child.call(job, path.absolute(), *args, reply=reply, seconds=seconds)
    except ChildDied as death:
        if death.cause == "start":
            raise LectorError("The process that parses decks did not start; reinstall lector-xapi.") from None
        if death.cause == "crash":
            raise UnreadableDeck("crashed its parser; export it again") from None
        remedy = (
            "parse; export it again or raise max_parsing_seconds"
            if job == "read"
            else "draw; export it again"
        )
        raise UnreadableDeck(f"took over {seconds:g} s to {remedy}") from None
    except (UsageError, BrokenLibrary):
        raise
    except LectorError as error:
        raise UnreadableDeck(str(error)) from None


def _read(
    child: ChildProcess, path: Path, limits: DeckLimits, tool: MarkdownTool | None, cache_dir: Path | None
) -> Deck:
    try:
        if path.suffix.lower() not in CONVERTED_SUFFIXES:
            return run_job(child, "read", Deck, limits.max_parsing_seconds, path, limits, tool)
        if cache_dir:
            with suppress(CacheError):  # The text can be had without it.
                return _read_converted(child, path, limits, disk_cache(cache_dir, limits))
        with TemporaryDirectory(prefix="lector-") as folder:
            return _read_converted(child, path, limits, disk_cache(Path(folder), limits))
    except UnreadableDeck as error:
        return unreadable(path, str(error))
    except DeckChanged:
        return unreadable(path, "changed while it was read; it will be read again")


def _read_converted(child: ChildProcess, path: Path, limits: DeckLimits, cache: DiskCache) -> Deck:
    deck = content_of(path, limits)
    pdf = cache.make(pdf_name(deck), lambda target: write_pdf(child, deck, limits, target))
    read = run_job(child, "read", Deck, limits.max_parsing_seconds, pdf, limits)
    return replace(
        read, name=path.name, warning=read.warning and read.warning.replace(pdf.name, path.name, 1)
    )
