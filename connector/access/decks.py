"""The decks that a visitor may see."""

from sqlalchemy import Connection, select

from lector.connector.store.database import now_us
from lector.connector.store.queries.matrix import StoredDeck, stored_decks
from lector.connector.store.schema.courses import origins
from lector.connector.web.context import PageError
from lector.connector.web.current_user import CurrentUser
from lector.scoring.reading.events import DAY, SECOND


def open_decks(db: Connection, visitor: CurrentUser) -> dict[int, StoredDeck]:
    """By number, in the course's order. A teacher also gets those that are withheld."""
    if not visitor.teaches and is_unconfirmed(db, visitor):
        return {}
    return {
        number: deck
        for number, deck in stored_decks(db, visitor.course.number).items()
        if deck.position is not None and deck.edition.slides and (visitor.teaches or not deck.withheld)
    }


def open_deck(db: Connection, visitor: CurrentUser, number: int) -> StoredDeck:
    if not (deck := open_decks(db, visitor).get(number)):
        raise PageError(404, "no_deck")
    return deck


def is_unconfirmed(db: Connection, visitor: CurrentUser) -> bool:
    """Whether Moodle has been silent for so long that it may have hidden a deck meanwhile."""
    course, settings = visitor.course, visitor.portal.settings
    seen = db.execute(select(origins.c.origin, origins.c.seen_us).filter_by(course=course.number)).first()
    if seen and "/course/view.php?id=" not in seen.origin:
        return False
    trusted_us = max(settings.web.trust_moodle_s, 2 * settings.materials.refresh_s) * SECOND
    last_day = course.calendar.last_day
    if last_day and last_day < course.calendar.day_of(now_us(db) - DAY):
        trusted_us += DAY  # A course that has ended is looked at once a day.
    return bool(seen is None or now_us(db) - (seen.seen_us or 0) > trusted_us)


def has_pictures(deck: StoredDeck) -> bool:
    """A store may have been moved away from its decks; their text is still in it."""
    return deck.path.suffix.lower() == ".pdf" and deck.path.is_file()
