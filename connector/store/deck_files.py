"""Records which file gave each deck revision, and loads a revision for the reader."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec
from sqlalchemy import Connection, bindparam, select, update

from lector.adapters.documents.markdown.tools import MarkdownTool
from lector.adapters.documents.pages.content import DeckContent
from lector.connector.store.database import Store, now_us, upsert
from lector.connector.store.deck_texts import load_text
from lector.connector.store.prepared import PreparedQuery
from lector.connector.store.queries.matrix import StoredDeck, stored_decks
from lector.connector.store.schema.courses import decks, editions
from lector.connector.store.schema.reader import deck_files
from lector.scoring.availability import Rule
from lector.scoring.slides import Slide

_FILES = (
    select(deck_files, decks.c.path, decks.c.markdown, editions.c.text)
    .join(decks, decks.c.id == deck_files.c.deck)
    .join(editions, (editions.c.deck == deck_files.c.deck) & (editions.c.version == deck_files.c.revision))
)
_ONE_FILE = PreparedQuery(
    _FILES.where(deck_files.c.deck == bindparam("deck"), deck_files.c.revision == bindparam("number"))
)
_ACCESS = PreparedQuery(
    select(decks.c.withheld, decks.c.availability)
    .filter_by(id=bindparam("deck"), course=bindparam("course"))
    .where(decks.c.position.is_not(None))
)


@dataclass(frozen=True, slots=True)
class DeckRevision:
    """One revision of a deck. `path` is the deck's file now, which may hold another revision or be gone."""

    deck: int
    revision: int
    digest: str
    """Identifies the file that gave this revision. It is empty where no refresh has recorded that."""
    suffix: str
    fingerprint: str
    replaced_us: int | None
    path: str
    markdown: MarkdownTool | None
    text: str

    @property
    def source(self) -> DeckContent:
        return DeckContent(Path(self.path), self.digest)


def save_files(db: Connection, course: int, contents: Mapping[str, DeckContent]) -> None:
    """Record the files that the decks, by key, were just read from, and which revisions that replaces."""
    for deck in stored_decks(db, course).values():
        others = (deck_files.c.deck == deck.number, deck_files.c.revision != deck.revision)
        live = update(deck_files).where(*others, deck_files.c.replaced_us.is_(None))
        db.execute(live.values(replaced_us=now_us(db)))
        if content := contents.get(deck.key):
            file = {"digest": content.digest, "suffix": content.suffix, "fingerprint": deck.fingerprint}
            upsert(db, deck_files, deck=deck.number, revision=deck.revision, replaced_us=None, **file)


def recorded_keys(db: Connection, course: int) -> set[str]:
    """Return the keys of the decks whose present file is recorded."""
    query = select(decks.c.key).join(deck_files, deck_files.c.deck == decks.c.id)
    same = (deck_files.c.fingerprint == decks.c.fingerprint, deck_files.c.replaced_us.is_(None))
    return set(db.scalars(query.where(decks.c.course == course, *same)))


def deck_access(db: Connection, course: int, deck: int) -> tuple[bool, Rule | None] | None:
    """Return whether a deck is withheld, and its rule; or None if the course does not have it now."""
    if not (row := _ACCESS.first(db, deck=deck, course=course)):
        return None
    return row.withheld, msgspec.convert(row.availability, Rule) if row.availability else None


def recorded_revision(db: Connection, deck: int, revision: int) -> DeckRevision | None:
    row = _ONE_FILE.first(db, deck=deck, number=revision)
    return DeckRevision(*row) if row else None


def renamed_revisions(db: Connection, course: int, deck: int, revision: int) -> list[DeckRevision]:
    """Return the revisions of a course's present decks that have this file of a deleted deck."""
    deleted = (decks.c.id == deck, decks.c.course == course, decks.c.position.is_(None))
    digest = db.scalar(
        _FILES.with_only_columns(deck_files.c.digest).where(*deleted, deck_files.c.revision == revision)
    )
    twins = _FILES.where(
        decks.c.course == course, decks.c.position.is_not(None), deck_files.c.digest == digest
    )
    return [DeckRevision(*row) for row in db.execute(twins.order_by(decks.c.id.desc()))]


def newest_revision(db: Connection, deck: StoredDeck) -> DeckRevision:
    file = (deck.path.suffix.lower(), deck.fingerprint, None, str(deck.path), deck.markdown, deck.text)
    unrecorded = DeckRevision(deck.number, deck.revision, "", *file)
    return recorded_revision(db, deck.number, deck.revision) or unrecorded


def newest_revisions(db: Connection, courses: Collection[int]) -> list[DeckRevision]:
    """Return the recorded revision of every deck that these courses have now, the newest deck first."""
    live = (decks.c.position.is_not(None), deck_files.c.replaced_us.is_(None))
    query = _FILES.where(decks.c.course.in_(courses), *live)
    return [DeckRevision(*row) for row in db.execute(query.order_by(decks.c.id.desc()))]


@lru_cache(maxsize=512)
def slides_of(store: Store, text: str) -> tuple[Slide, ...]:
    """Return the slides of the text with this digest, from memory after the first time."""
    with store.read() as db:
        return load_text(db, text).slides
