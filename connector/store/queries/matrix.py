"""Loads a course's current decks, topics and matrix."""

import shutil
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
from sqlalchemy import Connection, func, select

from lector.adapters.documents.markdown.tools import MarkdownTool
from lector.adapters.documents.office.libreoffice import OFFICE_SUFFIXES
from lector.connector.store.course_cache import read_deck_version
from lector.connector.store.deck_texts import load_text
from lector.connector.store.outlines import StoredOutline, newest_outlines
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.material_names import NamedDeck, material_names
from lector.connector.store.schema.courses import decks, editions, topics, units, versions
from lector.connector.store.uploads import KEY_PREFIX
from lector.scoring.availability import Rule, admits
from lector.scoring.matrix import Matrix, Topic, Unit
from lector.scoring.reading.versions import DeckVersion, unknown_slide
from lector.scoring.slides import Deck


@dataclass(frozen=True, slots=True)
class StoredDeck:
    """A deck in its newest revision. `position` is None once it is deleted."""

    number: int
    name: str
    ids: tuple[str, ...]
    position: int | None
    path: Path
    withheld: bool
    warning: str | None
    text: str
    version: DeckVersion
    pages: dict[int, int]
    key: str
    title: str
    """What people see: the course page's name for it, or else the file's."""
    section: str
    material: str
    """What exports call it: the file's name, with more where another deck of the course has that name."""
    revision: int
    """The number of the first matrix version in which the deck had these slides."""
    fingerprint: str
    """Differs whenever its pages may look different, even if their text is the same."""
    markdown: MarkdownTool | None
    availability: Rule | None = None
    label: str = ""
    """Its title, after its section if another deck has the same title: for use outside a list of sections."""
    week: int | None = None
    """The week of the course to which its section belongs, where sections have dates."""

    @property
    def has_pictures(self) -> bool:
        """Say whether its pages can be drawn. A store that was moved away from its decks has only text."""
        suffix = self.path.suffix.lower()
        converted = suffix in OFFICE_SUFFIXES and shutil.which("soffice") is not None
        return (suffix == ".pdf" or converted) and self.path.is_file()

    @property
    def uploaded(self) -> bool:
        return self.key.startswith(KEY_PREFIX)

    def admits(self, time_us: int, group_ids: Set[str] | None = None) -> bool:
        """Say whether a student in these groups may open it then. Without groups: whether every one may."""
        return is_open(self.withheld, self.availability, time_us, group_ids)

    def page_of(self, slide: int) -> int | None:
        """Return a slide's page, or None if it was removed. A page beyond the deck stays as reported."""
        return unknown_slide(slide) if slide < 0 else self.pages.get(slide)


@dataclass(frozen=True, slots=True)
class CourseMatrix:
    """A course's newest matrix. `stored`, `decks` and `topic_numbers` are in the matrix's order."""

    stored: tuple[StoredDeck, ...]
    decks: tuple[Deck, ...]
    matrix: Matrix
    topic_numbers: tuple[int, ...]


def is_open(withheld: bool, rule: Rule | None, time_us: int, group_ids: Set[str] | None) -> bool:
    return not withheld and (not rule or admits(rule, time_us, group_ids))


def stored_decks(db: Connection, course: int) -> dict[int, StoredDeck]:
    """Return every deck that the course ever had, by number and in order, with the deleted ones last."""
    others = editions.alias()
    newest = select(func.max(others.c.version)).where(others.c.deck == decks.c.id).scalar_subquery()
    same = (others.c.deck == decks.c.id, others.c.text == editions.c.text)
    revision = select(func.min(others.c.version)).where(*same).scalar_subquery().label("revision")
    query = select(decks, editions.c.text, editions.c.edition, revision)
    query = query.join(editions, editions.c.deck == decks.c.id)
    query = query.where(decks.c.course == course, editions.c.version == newest)
    rows = db.execute(query.order_by(decks.c.position.nulls_last(), decks.c.id)).all()
    names = material_names(
        [
            NamedDeck(row.id, row.name, row.section or "", row.title or "", row.position is None)
            for row in rows
        ]
    )
    found = {}
    for row in rows:
        version = read_deck_version(row.edition)
        pages = {slide: page for page, slide in enumerate(version.slides or _last_slides(db, row.id), 1)}
        facts = (row.name, tuple(row.ids), row.position, Path(row.path), row.withheld, row.warning)
        named = (row.key, row.title or row.name, row.section or "", names[row.id], row.revision)
        rule = msgspec.convert(row.availability, Rule) if row.availability else None
        found[row.id] = StoredDeck(
            row.id,
            *facts,
            row.text,
            version,
            pages,
            *named,
            row.fingerprint,
            row.markdown,
            rule,
            week=row.week,
        )
    return _labelled(found)


def topic_phrases(db: Connection, course: int) -> dict[int, str]:
    """Return the phrase of every topic that the course ever had, by number."""
    rows = db.execute(select(topics.c.id, topics.c.phrase).filter_by(course=course))
    return {row.id: row.phrase for row in rows}


def topic_keys(db: Connection, course: int) -> dict[int, str]:
    return {row.id: row.key for row in db.execute(select(topics).filter_by(course=course))}


def course_matrix(db: Connection, course: StoredCourse) -> CourseMatrix:
    current = tuple(deck for deck in stored_decks(db, course.number).values() if deck.position is not None)
    newest = select(versions.c.topics).filter_by(course=course.number, number=course.version)
    ranking = db.execute(newest).scalar_one()
    rows = {row.id: row for row in db.execute(select(topics).filter_by(course=course.number))}
    found = tuple(
        Topic(rows[n].phrase, rows[n].key, score, rows[n].language, tuple(spellings))
        for n, score, spellings in ranking
    )
    index = {number: place for place, (number, _, _) in enumerate(ranking)}
    weights = tuple(
        tuple(
            tuple((index[topic], weight) for topic, weight in deck.version.weights.get(slide, ()))
            for slide in deck.version.slides
        )
        for deck in current
    )
    texts = tuple(Deck(deck.material, load_text(db, deck.text).slides, deck.warning) for deck in current)
    outlines = newest_outlines(db, course.number)
    names = dict(db.execute(select(units.c.id, units.c.name).filter_by(course=course.number)).all())
    cuts = tuple(
        tuple(
            Unit(first, last, names[unit])
            for unit, first, last in outlines.get(deck.number, StoredOutline()).outline.pages()
            if deck.version.slides
        )
        for deck in current
    )
    return CourseMatrix(current, texts, Matrix(found, weights, cuts), tuple(index))


def _labelled(found: dict[int, StoredDeck]) -> dict[int, StoredDeck]:
    live = [deck for deck in found.values() if deck.position is not None]
    uses, in_section = (
        Counter(deck.title for deck in live),
        Counter((deck.section, deck.title) for deck in live),
    )

    def label(deck: StoredDeck) -> str:
        if in_section[deck.section, deck.title] > 1:
            return deck.material
        return f"{deck.section} / {deck.title}" if deck.section and uses[deck.title] > 1 else deck.title

    return {number: replace(deck, label=label(deck)) for number, deck in found.items()}


def _last_slides(db: Connection, deck: int) -> tuple[int, ...]:
    """Return the slides of the last readable revision, whose pages count while a deck cannot be read."""
    stored = db.scalars(select(editions.c.edition).filter_by(deck=deck).order_by(editions.c.version.desc()))
    return next(filter(None, (read_deck_version(one).slides for one in stored.all())), ())
