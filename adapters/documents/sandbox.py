"""Decks read in a child process, so that a parser that crashes or hangs costs one deck."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from lector.adapters.documents.formats import unreadable
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.parser_process import ParserDied, ParserProcess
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
