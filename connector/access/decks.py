"""Decides which decks a user may see."""

from sqlalchemy import Connection

from lector.adapters.documents.pages.content import DeckChanged
from lector.connector.access.confirmation import is_unconfirmed
from lector.connector.access.errors import AccessDenied
from lector.connector.access.sessions import User
from lector.connector.store.database import now_us
from lector.connector.store.deck_files import DeckRevision, newest_revision, recorded_revision
from lector.connector.store.queries.matrix import StoredDeck, stored_decks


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


def open_revision(db: Connection, user: User, number: int, revision: int | None) -> DeckRevision:
    """Return a revision, by default the current one, of a deck that a user may open.

    A student gets a replaced revision only in a sign-in during which they could have opened it.
    """
    deck = open_deck(db, user, number)
    if revision in (None, deck.revision):
        return newest_revision(db, deck)
    found = recorded_revision(db, number, revision) if revision and revision <= user.course.version else None
    if not found or not (user.teaches or user.signed_in_us <= (found.replaced_us or 0)):
        raise DeckChanged
    return found
