"""Decides which decks a user may see."""

from collections.abc import Callable

from sqlalchemy import Connection

from lector.adapters.documents.pages.content import DeckChanged
from lector.connector.access.confirmation import is_unconfirmed
from lector.connector.access.errors import AccessDenied
from lector.connector.access.sessions import User
from lector.connector.store.database import now_us
from lector.connector.store.deck_files import (
    DeckRevision,
    deck_access,
    newest_revision,
    recorded_revision,
    renamed_revisions,
)
from lector.connector.store.queries.matrix import StoredDeck, is_open, stored_decks
from lector.scoring.availability import Rule

_MOST_DECKS = 2**63


def open_decks(db: Connection, user: User) -> dict[int, StoredDeck]:
    """Return the decks that a user may open, in the course's order. Teachers also get the withheld ones.

    A student gets the decks that their launches granted whatever the rules: the launch is the proof.
    """
    may_open = _judge(db, user)
    return {
        number: deck
        for number, deck in stored_decks(db, user.course.number).items()
        if deck.position is not None
        and deck.version.slides
        and may_open(number, deck.withheld, deck.availability)
    }


def open_deck(db: Connection, user: User, number: int) -> StoredDeck:
    if not (deck := open_decks(db, user).get(number)):
        raise AccessDenied("no_deck")
    return deck


def open_revision(db: Connection, user: User, number: int, revision: int | None) -> DeckRevision:
    """Return a revision, by default the current one, of a deck that a user may open.

    A student gets a replaced revision only in a sign-in during which they could have opened it.
    """
    if number >= _MOST_DECKS:
        raise AccessDenied("no_deck")
    known = revision if revision and revision <= user.course.version else 0
    if not _may_open(db, user, number):
        if renamed := _renamed(db, user, number, known):
            return renamed
        raise AccessDenied("no_deck")
    if found := recorded_revision(db, number, known):
        if _was_current(user, found):
            return found
        raise DeckChanged
    deck = open_deck(db, user, number)
    if revision not in (None, deck.revision):
        raise DeckChanged
    return newest_revision(db, deck)


def renamed_deck(db: Connection, user: User, number: int) -> tuple[StoredDeck, int] | None:
    """Return a deleted deck, and the number of one that has its file and that this user may open."""
    deck = stored_decks(db, user.course.number).get(number)
    renamed = _renamed(db, user, number, deck.revision) if deck else None
    return (deck, renamed.deck) if deck and renamed else None


def _renamed(db: Connection, user: User, number: int, revision: int) -> DeckRevision | None:
    """A folder knows a deck only by its name, so a renamed file is a deleted deck and a new one."""
    twins = renamed_revisions(db, user.course.number, number, revision)
    return next((one for one in twins if _may_open(db, user, one.deck) and _was_current(user, one)), None)


def _was_current(user: User, revision: DeckRevision) -> bool:
    return revision.replaced_us is None or user.teaches or user.signed_in_us <= revision.replaced_us


def _may_open(db: Connection, user: User, number: int) -> bool:
    access = deck_access(db, user.course.number, number)
    return access is not None and _judge(db, user)(number, *access)


def _judge(db: Connection, user: User) -> Callable[[int, bool, Rule | None], bool]:
    """Return what says whether this user may open a deck with some number, withholding and rule."""
    confirmed, time_us = not is_unconfirmed(db, user.settings, user.course.number), now_us(db)

    def may_open(number: int, withheld: bool, rule: Rule | None) -> bool:
        admitted = confirmed and is_open(withheld, rule, time_us, user.group_ids)
        return user.teaches or admitted or number in user.granted_decks

    return may_open
