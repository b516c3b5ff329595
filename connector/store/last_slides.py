"""Remembers the slide at which each learner stopped in each deck."""

from collections.abc import Iterable

from sqlalchemy import Connection, select

from lector.connector.store import bulk
from lector.connector.store.course_cache import read_deck_version
from lector.connector.store.persons import same_person
from lector.connector.store.queries.matrix import StoredDeck
from lector.connector.store.rows import Row
from lector.connector.store.schema.courses import editions
from lector.connector.store.schema.reader import last_slides

_LATER = bulk.excluded(last_slides.c.time_us) >= last_slides.c.time_us


class LastSlide(Row, frozen=True):
    """A row of `last_slides`."""

    learner: int
    course: int
    deck_key: str
    text: str
    page: int
    time_us: int


def save_last_slide(db: Connection, shown: LastSlide) -> None:
    """Remember a slide that was shown, unless a later one is known."""
    bulk.upsert(db, last_slides, [shown], where=_LATER)


def last_pages(db: Connection, learner: int, course: int, decks: Iterable[StoredDeck]) -> dict[int, int]:
    """Return, by deck number, the page that now has the slide at which this person stopped."""
    rows = bulk.select_by(db, last_slides.c.learner, same_person(db, learner), LastSlide)
    latest = {row.deck_key: row for row in sorted(rows, key=lambda row: row.time_us) if row.course == course}
    return {deck.number: _page_now(db, deck, latest[deck.key]) for deck in decks if deck.key in latest}


def _page_now(db: Connection, deck: StoredDeck, last: LastSlide) -> int:
    """Follow a slide to the current revision. If it was removed, the nearest one before it stands in."""
    then = select(editions.c.edition).filter_by(deck=deck.number, text=last.text).limit(1)
    stored = db.scalar(then) if last.text != deck.text else None
    before = read_deck_version(stored).slides[: last.page] if stored else ()
    kept = (deck.pages[slide] for slide in reversed(before) if slide in deck.pages)
    return next(kept, min(last.page, len(deck.version.slides)))
