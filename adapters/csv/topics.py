"""Parses a teacher's lists of topics: one for the course, and one by slide."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from lector.adapters.csv.table import CsvRow, read_table
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.slides import Deck
from lector.scoring.topics.metrics import SlideLabels
from lector.scoring.topics.normalize import topic_key

_MAX_BYTES = 1 << 20
_MAX_LENGTH = 200


def read_topic_list(path: Path, encoding: str = "utf-8") -> list[list[str]]:
    """Parse one topic a line, with `|` between spellings. Skip empty lines, comments (`# `) and repeats."""
    if path.stat().st_size > _MAX_BYTES:
        raise UsageError(f"{path} is over 1 MiB, which is too large for a list of topics.")
    try:
        lines = path.read_text(encoding=encoding).removeprefix("\ufeff").splitlines()
    except (UnicodeError, LookupError):
        raise UsageError(
            f"{path} is not {encoding} text. Save it as UTF-8, or give its --encoding."
        ) from None
    topics: dict[str, list[str]] = {}
    for number, line in enumerate(lines, 1):
        spellings = [] if line.lstrip().startswith("# ") else _spellings(line)
        if any(len(spelling) > _MAX_LENGTH or "\0" in spelling for spelling in spellings):
            raise UsageError(
                f"{path}, line {number}: a topic is plain text of {_MAX_LENGTH} characters at most."
            )
        if spellings:
            topics.setdefault(topic_key(spellings[0]), []).extend(spellings)
    if not topics:
        raise UsageError(f"{path} names no topic. Write one a line, with other spellings after ' | '.")
    return list(topics.values())


def read_slide_labels(path: Path, decks: Sequence[Deck], encoding: str = "utf-8") -> SlideLabels:
    """Parse the CSV table `material,page,topic`. A topic of `-` says that the slide has none."""
    labels: dict[tuple[int, int], list[list[str]]] = defaultdict(list)
    for row in read_table(path, ("material", "page", "topic"), encoding=encoding):
        slide, spellings = _slide(path, row, decks), _spellings(row["topic"])
        if spellings and spellings not in labels[slide]:
            labels[slide].append(spellings)
    if not labels:
        raise LectorError(f"{path} gives no slide a topic.")
    return dict(labels)


def deck_named(name: str, decks: Sequence[Deck]) -> int | None:
    """Return the index of the one deck with this file name, in any case and with or without its extension."""
    exact = [index for index, deck in enumerate(decks) if deck.name == name]
    names = [(deck.name.casefold(), Path(deck.name).stem.casefold()) for deck in decks]
    found = exact or [index for index, spellings in enumerate(names) if name.casefold() in spellings]
    return found[0] if len(found) == 1 else None


def _slide(path: Path, row: CsvRow, decks: Sequence[Deck]) -> tuple[int, int]:
    where = f"{path}, line {row.line}"
    if row.problem:
        raise LectorError(f"{where}: {row.problem}.")
    deck = deck_named(row["material"], decks)
    if deck is None:
        raise LectorError(f"{where}: {row['material']!r} is not one of {', '.join(d.name for d in decks)}.")
    page, pages = re.fullmatch(r"(\d{1,6})(?:[.,]0{1,2})?", row["page"]), len(decks[deck].slides)
    if not page or not 1 <= int(page[1]) <= pages:
        raise LectorError(f"{where}: {decks[deck].name} has pages 1 to {pages}, not {row['page']!r}.")
    return deck, int(page[1])


def _spellings(text: str) -> list[str]:
    return [" ".join(spelling.split()) for spelling in re.split("[|｜]", text) if topic_key(spelling)]
