"""Decks read in a child process, so that a parser that crashes or hangs costs one deck."""

import atexit
import base64
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from lector.adapters.documents.formats import unreadable
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.parser_process import ParserDied, ParserProcess
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.progress import Progress, silent
from lector.scoring.slides import Deck, Slide

_STEP = "Reading decks"


def read_decks(
    paths: Sequence[Path], limits: DeckLimits = DeckLimits(), progress: Progress = silent
) -> list[Deck]:
    """`read_deck` for each path, within the limit on time. Blocks; callable from any thread or process.

    One child serves the whole call, and is replaced only if a deck takes it down.
    Raises `LectorError` if no child starts, since that is no fault of a deck.
    """
    decks: list[Deck] = []
    with closing(ParserProcess()) as parser:
        for path in paths:
            progress(_STEP, len(decks), len(paths))
            decks.append(_read(parser, path, limits))
    if paths:
        progress(_STEP, len(decks), len(paths))
    return decks


def _read(parser: ParserProcess, path: Path, limits: DeckLimits) -> Deck:
    seconds = limits.max_parsing_seconds
    try:
        slides, warning = parser.ask("read", path, limits.model_dump(), seconds)
    except ParserDied as death:
        slow = f"took over {seconds:g} s to parse; export it again or raise max_parsing_seconds"
        return unreadable(path, slow if death.late else "crashed its parser; export it again")
    return Deck(path.name, tuple(Slide(*slide) for slide in slides), warning)


MAX_SIDE_PX = 4096
_MAX_SECONDS = 20.0
# Starting a child costs ten pictures, so one stays, and a thread of its own keeps it alive.
_THREAD = ThreadPoolExecutor(1, "page-pictures")
_PARSER = ParserProcess()
atexit.register(_PARSER.close)


def page_picture(path: Path, page: int, width_px: int) -> bytes:
    """A PNG of a page, counted from 1; narrower than asked only if it would be over `MAX_SIDE_PX` high.

    Safe from any thread; pages are drawn one at a time, in a child process.
    Raises `UsageError` for a wrong page or width, `LectorError` for a bad file.
    """
    if not 1 <= width_px <= MAX_SIDE_PX:
        raise UsageError(f"A picture is 1 to {MAX_SIDE_PX} pixels wide, not {width_px}.")
    settings = {"page": page, "width_px": width_px}
    try:
        reply = _THREAD.submit(_PARSER.ask, "draw", path, settings, _MAX_SECONDS).result()
    except ParserDied as death:
        cause = f"took over {_MAX_SECONDS:g} s to draw" if death.late else "crashed the program that draws it"
        raise LectorError(f"Page {page} of {path.name} {cause}; export the file again.") from death
    if "error" in reply:
        raise (UsageError if reply["usage"] else LectorError)(reply["error"])
    return base64.b64decode(reply["png"])
