"""Parses a deck with the parser for its format."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from lector.adapters.documents.limits import DeckLimits, UnreadableDeck
from lector.adapters.documents.markdown.tools import MarkdownTool
from lector.adapters.documents.office.suffixes import FILTERS, POWERPOINT_SUFFIXES
from lector.adapters.libraries import raise_if_broken_library
from lector.scoring.slides import Deck, Section, Slide

MARKDOWN_SUFFIXES = (".md", ".markdown", ".qmd")
TEXT_SUFFIXES = (*MARKDOWN_SUFFIXES, ".h5p", ".book")
"""The formats whose pages `rendering` gives as HTML."""

# Each module has `read_slides(path, limits)`, and is imported when its first file is met.
_MODULES = {
    ".pdf": "pdf.deck",
    **{suffix: "powerpoint.deck" if suffix in POWERPOINT_SUFFIXES else "office.deck" for suffix in FILTERS},
    **dict.fromkeys(MARKDOWN_SUFFIXES, "markdown.deck"),
    ".h5p": "h5p",
    ".book": "moodle_book",
}
SUFFIXES = tuple(_MODULES)
"""In lower case. Files match in any case."""
CONVERTED_SUFFIXES = tuple(suffix for suffix, module in _MODULES.items() if module == "office.deck")
"""The formats whose text is read from the PDF that LibreOffice makes."""

# Raise a format's number when its parser gives other slides or sections, and stored decks are parsed again.
_PARSER_VERSIONS = dict.fromkeys(SUFFIXES, 3)

_SlideParser = Callable[..., tuple[list[Slide], list[Section]]]
_NO_TEXT = "has no text; if its pages are pictures, export it with its text or run it through OCR"


def parser_version(path: Path) -> int:
    return _PARSER_VERSIONS.get(path.suffix.lower(), 0)


def read_deck(path: Path, limits: DeckLimits = DeckLimits(), tool: MarkdownTool | None = None) -> Deck:
    """Parse a file's slides. Never raises for a bad file: the deck then has a warning that names the file.

    `tool` says how Markdown is split, where the file's own signs should not decide.
    Parses in this process, with no limit on time: `sandbox.read_decks` guards against crashes and hangs.
    """
    module = _MODULES.get(path.suffix.lower())
    if module is None:
        return unreadable(path, f"is in no format that is read; save it as one of {', '.join(SUFFIXES)}")
    read_slides: _SlideParser = import_module(f"{__package__}.{module}").read_slides
    if path.suffix.lower() in MARKDOWN_SUFFIXES:
        read_slides = partial(read_slides, tool=tool)
    faults: list[str] = []
    if path.suffix.lower() not in TEXT_SUFFIXES:
        read_slides = partial(read_slides, warn=faults.append)
    try:
        limits.check_bytes(path.stat().st_size)
        slides, sections = read_slides(path, limits)
    except Exception as error:  # A parser fed a damaged file may raise anything.
        raise_if_broken_library(error)
        return unreadable(path, cause_of(path, error))
    if not faults and not any(slide.title or slide.body for slide in slides):
        faults.append(_NO_TEXT)
    warning = f"{path.name} {'; it '.join(faults)}" if faults else None
    return Deck(path.name, tuple(slides), warning, tuple(sections))


def unreadable(path: Path, cause: str) -> Deck:
    return Deck(path.name, (), f"{path.name} {cause}")


def cause_of(path: Path, error: Exception) -> str:
    """Say why a file could not be read and what to do, in words that follow its name."""
    if isinstance(error, UnreadableDeck):
        return str(error)
    if isinstance(error, MemoryError):
        return "needs too much memory to parse; split it or export it again"
    if isinstance(error, UnicodeDecodeError):
        return "is not UTF-8 text; save it as UTF-8"
    if isinstance(error, FileNotFoundError | PermissionError | IsADirectoryError):
        return f"cannot be opened ({error.strerror}); check the path and its permissions"
    return f"is damaged or not a {path.suffix.lower()} file ({type(error).__name__}); export it again"
