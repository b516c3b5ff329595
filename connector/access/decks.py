"""Decides which decks a user may see."""

from sqlalchemy import Connection

from lector.connector.access.confirmation import is_unconfirmed
from lector.connector.access.errors import AccessDenied
from lector.connector.access.sessions import User
from lector.connector.store.database import now_us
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
