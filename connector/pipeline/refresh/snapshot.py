"""Loads the decks that the store has of a course, and parses the files that have changed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, select

from lector.adapters.documents.formats import CONVERTED_SUFFIXES, parser_version
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.sandbox import read_decks
from lector.adapters.documents.tesseract import Tesseract
from lector.adapters.materials.base import DeckFile, markdown_tools
from lector.connector.store import surrogate_ids
from lector.connector.store.course_cache import read_calendar
from lector.connector.store.deck_texts import DeckText, load_text
from lector.connector.store.outlines import newest_outlines
from lector.connector.store.schema.courses import decks, editions, versions
from lector.scoring.calendar import Calendar
from lector.scoring.progress import Progress
from lector.scoring.slides import Section

# Stored fingerprints cover these. With another in the digest, every file would seem to have changed.
_LIMITS = {"max_megabytes", "max_pages", "max_unpacked_megabytes", "max_parsing_seconds"}


@dataclass(frozen=True, slots=True)
class ParsedDeck:
    """A deck's text, and the fingerprint of the files, limits and parser that gave it."""

    text: DeckText
    fingerprint: str
    warning: str | None
    sections: tuple[Section, ...] = ()


@dataclass(frozen=True, slots=True)
class CourseSnapshot:
    """A course's newest version, with its decks by key."""

    start_us: int
    calendar: Calendar
    config: str
    decks: Mapping[str, ParsedDeck]


def load_snapshot(db: Connection, course: int, version: int) -> CourseSnapshot:
    newest = db.execute(select(versions).filter_by(course=course, number=version)).one()
    query = select(*decks.c["id", "key", "fingerprint", "warning"], editions.c.text).join(
        editions, (editions.c.deck == decks.c.id) & (editions.c.version == version)
    )
    rows = db.execute(query.where(decks.c.course == course, decks.c.position.is_not(None))).all()
    outlines = newest_outlines(db, course)
    parsed = {
        row.key: ParsedDeck(load_text(db, row.text), row.fingerprint, row.warning, outlines[row.id].sections)
        for row in rows
    }
    return CourseSnapshot(newest.start_us, read_calendar(newest.calendar), newest.recipe, parsed)


def parse(
    files: Sequence[DeckFile],
    known: Mapping[str, ParsedDeck],
    limits: DeckLimits,
    cache_dir: Path,
    progress: Progress,
) -> dict[str, ParsedDeck]:
    """Return each deck by key, in order. Only changed files are opened, and those that gave no slides."""
    fingerprints = {file.key: _fingerprint(file, limits) for file in files}
    kept = {
        key: deck for key, deck in known.items() if deck.fingerprint == fingerprints.get(key) and _whole(deck)
    }
    wanted = {file.key: file.revisions or (("", file.path),) for file in files if file.key not in kept}
    paths = list(dict.fromkeys(path for revisions in wanted.values() for _, path in revisions))
    parsed = read_decks(paths, limits, progress, markdown_tools(files), cache_dir=cache_dir)
    read = dict(zip(paths, parsed, strict=True))
    for file in files:
        if revisions := wanted.get(file.key):
            text = DeckText(tuple((label, read[path].slides) for label, path in revisions), file.page_ids)
            warnings = [_named(read[path].warning, path.name, file.name) for _, path in revisions]
            sections = read[revisions[-1][1]].sections
            kept[file.key] = ParsedDeck(text, fingerprints[file.key], _joined(warnings), sections)
    return {file.key: kept[file.key] for file in files}


def never_converted(
    files: Sequence[DeckFile], parsed: Mapping[str, ParsedDeck], known: Collection[str]
) -> set[str]:
    """Return the keys of files that are no decks yet, because LibreOffice has never given their pages."""
    converted = (file.key for file in files if file.path.suffix.lower() in CONVERTED_SUFFIXES)
    return {key for key in converted if key not in known and not _whole(parsed[key])}


def is_same_file(old: ParsedDeck | None, new: ParsedDeck) -> bool:
    """Return whether the deck's own files stayed as they were, whatever its parser or its images did."""
    return old is not None and old.fingerprint.partition(":")[0] == new.fingerprint.partition(":")[0]


def _fingerprint(file: DeckFile, limits: DeckLimits) -> str:
    """Return a digest of the deck's own files and then, after a colon, one of its parser and images."""
    labels = [label for label, _ in file.revisions]
    own = surrogate_ids.digest(
        (file.fingerprint, labels, file.page_ids, limits.model_dump(include=_LIMITS))
    ).hex()
    parser = max(map(parser_version, file.paths))
    parts = (parser, file.markdown, file.images, Tesseract(limits).languages)
    return f"{own}:{surrogate_ids.digest(parts).hex()}" if parser else own


def _whole(deck: ParsedDeck) -> bool:
    return all(slides for _, slides in deck.text.revisions)


def _named(warning: str | None, stored_as: str, name: str) -> str | None:
    """Put the name that people know into a warning, since a download is stored under another."""
    return warning and warning.replace(stored_as, name, 1)


def _joined(warnings: Collection[str | None]) -> str | None:
    return "; ".join(dict.fromkeys(filter(None, warnings))) or None
