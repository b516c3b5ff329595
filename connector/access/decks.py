"""Decides which decks a user may see, and issues the tickets for reporting their reading."""

from sqlalchemy import Connection, select

from lector.connector.access.errors import AccessDenied
from lector.connector.access.sessions import User, expiry_s
from lector.connector.access.signed_tokens import Ticket, sign, verified
from lector.connector.access.signing_keys import signing_secret
from lector.connector.pipeline.ingest.reader_reports import ShownDeck
from lector.connector.store.database import now_us
from lector.connector.store.queries.matrix import StoredDeck, stored_decks
from lector.connector.store.schema.courses import decks, origins
from lector.scoring.reading.events import DAY, SECOND

_TICKET_HOURS = 7 * 24


def open_decks(db: Connection, user: User) -> dict[int, StoredDeck]:
    """Return the decks that a user may open, in the course's order. Teachers also get the withheld ones.

    A student gets the decks that their launches granted whatever the rules: the launch is the proof.
    """
    confirmed = user.teaches or not is_unconfirmed(db, user)
    return {
        number: deck
        for number, deck in stored_decks(db, user.course.number).items()
        if deck.position is not None and deck.version.slides
        if user.teaches or number in user.granted_decks or (confirmed and not deck.withheld)
    }


def open_deck(db: Connection, user: User, number: int) -> StoredDeck:
    if not (deck := open_decks(db, user).get(number)):
        raise AccessDenied("no_deck")
    return deck


def is_unconfirmed(db: Connection, user: User) -> bool:
    """Say whether Moodle has been silent for so long that it may have hidden a deck meanwhile."""
    course, settings = user.course, user.settings
    listed = select(decks.c.id).filter_by(course=course.number, withheld=False)
    if not db.execute(listed.where(decks.c.position.is_not(None)).limit(1)).first():
        return False  # Only launches open its decks, as in a course of uploads.
    seen = db.execute(select(origins.c.origin, origins.c.seen_us).filter_by(course=course.number)).first()
    if seen and "/course/view.php?id=" not in seen.origin:
        return False
    trusted_us = max(settings.web.trust_moodle_s, 2 * settings.materials.refresh_s) * SECOND
    last_day = course.calendar.last_day
    if last_day and last_day < course.calendar.day_of(now_us(db) - DAY):
        trusted_us += DAY  # A course that has ended is scanned once a day.
    return bool(seen is None or now_us(db) - (seen.seen_us or 0) > trusted_us)


def issue_ticket(user: User, deck: StoredDeck) -> str:
    """Return the signed ticket with which the reader reports this student's reading of a deck."""
    store, session = user.store, user.session
    holder = (session.course, session.learner, expiry_s(store, _TICKET_HOURS))
    return sign(signing_secret(store), Ticket(*holder, deck.number, len(deck.version.slides), store.clock()))


def check_ticket(user: User, token: str) -> ShownDeck | None:
    """Return what a ticket covers, or None if it is not valid. Raises AccessDenied for another user's."""
    if not (ticket := verified(signing_secret(user.store), Ticket, token, user.store.clock())):
        return None
    if (ticket.course, ticket.learner) != (user.session.course, user.session.learner):
        raise AccessDenied("not_yours")
    return ShownDeck(user.course, user.learner, ticket.learner, ticket.deck, ticket.pages, ticket.issued_us)
