"""Parses decks and draws their pages in a child process, so that a crash or a hang costs one file."""

import atexit
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from lector.adapters.child_process import ChildDied, ChildProcess
from lector.adapters.documents.formats import unreadable
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.markdown.tools import MarkdownTool
from lector.adapters.documents.rendered import RenderedDeck
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.progress import Progress, silent
from lector.scoring.slides import Deck

T = TypeVar("T")
MAX_SIDE_PX = 4096
_MAX_DRAWING_SECONDS = 20.0
_STEP = "Reading decks"
_WORKER = "lector.adapters.documents.worker"
# Starting a child costs ten pictures, so one stays, and a thread of its own keeps it alive.
_DRAWING_THREAD = ThreadPoolExecutor(1, "page-pictures")
_DRAWING_CHILD = ChildProcess(_WORKER)
atexit.register(_DRAWING_CHILD.stop)


def read_decks(
    paths: Sequence[Path],
    limits: DeckLimits = DeckLimits(),
    progress: Progress = silent,
    tools: Mapping[Path, MarkdownTool | None] | None = None,
) -> list[Deck]:
    """Run `read_deck` on each path, within the time limit. Blocks; callable from any thread or process.

    One child serves the whole call, and is replaced only if a deck takes it down.
    Raises `LectorError` if no child starts, since that is no fault of a deck.
    """
    decks: list[Deck] = []
    child = ChildProcess(_WORKER)
    try:
        for path in paths:
            progress(_STEP, len(decks), len(paths))
            decks.append(_read(child, path, limits, (tools or {}).get(path)))
    finally:
        child.stop()
    if paths:
        progress(_STEP, len(decks), len(paths))
    return decks


def rendered_deck(
    path: Path, limits: DeckLimits = DeckLimits(), tool: MarkdownTool | None = None
) -> RenderedDeck:
    """Run `render_deck` in a child of its own, within the time limit. Blocks; raises LectorError."""
    child, seconds = ChildProcess(_WORKER), limits.max_parsing_seconds
    try:
        return _call(child, "render", RenderedDeck, seconds, path, limits, tool)
    except ChildDied as death:
        cause = f"took over {seconds:g} s to render" if death.cause == "timeout" else "crashed its parser"
        raise LectorError(f"{path.name} {cause}; split it into smaller decks.") from death
    finally:
        child.stop()


def page_picture(path: Path, page: int, width_px: int) -> bytes:
    """Draw a PDF's page, counted from 1, as a PNG; narrower than asked if it would exceed `MAX_SIDE_PX`.

    Safe from any thread; pages are drawn one at a time.
    Raises `UsageError` for a wrong page or width, `LectorError` for a bad file.
    """
    if not 1 <= width_px <= MAX_SIDE_PX:
        raise UsageError(f"A picture is 1 to {MAX_SIDE_PX} pixels wide, not {width_px}.")
    seconds = _MAX_DRAWING_SECONDS
    try:
        return _DRAWING_THREAD.submit(
            _call, _DRAWING_CHILD, "draw", bytes, seconds, path, page, width_px
        ).result()
    except ChildDied as death:
        slow = f"took over {seconds:g} s to draw"
        cause = slow if death.cause == "timeout" else "crashed the program that draws it"
        raise LectorError(f"Page {page} of {path.name} {cause}; export the file again.") from death


def _read(child: ChildProcess, path: Path, limits: DeckLimits, tool: MarkdownTool | None) -> Deck:
    seconds = limits.max_parsing_seconds
    try:
        return _call(child, "read", Deck, seconds, path, limits, tool)
    except ChildDied as death:
        slow = f"took over {seconds:g} s to parse; export it again or raise max_parsing_seconds"
        return unreadable(path, slow if death.cause == "timeout" else "crashed its parser; export it again")


def _call(child: ChildProcess, job: str, reply: type[T], seconds: float, path: Path, *args: object) -> T:
    """Run a job on a file. Raises ChildDied only if the file is to blame."""
    if not child.is_running():
        child.stop()
    try:
        return child.call(job, path.absolute(), *args, reply=reply, seconds=seconds)
    except ChildDied as death:
        if death.cause == "start":
            raise LectorError("The process that parses decks did not start; reinstall lector-xapi.") from None
        raise
