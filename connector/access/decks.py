"""Decides which decks a user may see, and issues the tickets for reporting their reading."""

from sqlalchemy import Connection

from lector.connector.access.confirmation import is_unconfirmed
from lector.connector.access.errors import AccessDenied
from lector.connector.access.sessions import User, expiry_s
from lector.connector.access.signed_tokens import Ticket, sign, verified
from lector.connector.access.signing_keys import signing_secret
from lector.connector.pipeline.ingest.reader_reports import ShownDeck
from lector.connector.store.database import now_us
from lector.connector.store.queries.matrix import StoredDeck, stored_decks

_TICKET_HOURS = 7 * 24


def open_decks(db: Connection, user: User) -> dict[int, StoredDeck]:
    """Return the decks that a user may open, in the course's order. Teachers also get the withheld ones.

    A student gets the decks that their launches granted whatever the rules: the launch is the proof.
    """
    confirmed, time_us = not is_unconfirmed(db, user.settings, user.course.number), now_us(db)

    def may_open(deck: StoredDeck) -> bool:
        admitted = confirmed and deck.admits(time_us, user.group_ids)
        return user.teaches or admitted or deck.number in user.granted_decks

    return {
        number: deck
        for number, deck in stored_decks(db, user.course.number).items()
        if deck.position is not None and deck.version.slides and may_open(deck)
    }


def open_deck(db: Connection, user: User, number: int) -> StoredDeck:
    if not (deck := open_decks(db, user).get(number)):
        raise AccessDenied("no_deck")
    return deck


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
