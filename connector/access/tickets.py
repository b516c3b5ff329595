"""Issues and checks the tickets with which the built-in reader reports a student's reading."""

import hmac

from lector.connector.access.errors import AccessDenied
from lector.connector.access.sessions import User, expiry_s
from lector.connector.access.signed_tokens import Ticket, sign, verified
from lector.connector.access.signing_keys import signing_secret, ticket_secret
from lector.connector.pipeline.ingest.reader_reports import ShownDeck, material_id
from lector.connector.store.queries.matrix import StoredDeck, stored_decks
from lector.scoring.reading.events import BY_TEXT, DAY, SECOND, Material

_LIFE_HOURS = 7 * 24
_DELIVERY_US = 30 * DAY
"""For how long after a ticket's life the reading done within that life is still accepted."""


def holder_of(user: User) -> str:
    """Return a name for this person in this course, which tells nothing about them and outlasts a restore."""
    return _holder(ticket_secret(user.store), user)


def issue_ticket(user: User, deck: StoredDeck) -> str:
    """Return the signed ticket with which the reader reports this student's reading of a deck revision."""
    store, session, secret = user.store, user.session, ticket_secret(user.store)
    with store.read() as db:
        material = material_id(user.course.id, deck, stored_decks(db, user.course.number).values())
    numbers = (session.course, session.learner, expiry_s(store, _LIFE_HOURS), deck.number)
    names = (_holder(secret, user), deck.key, material, deck.label, deck.text)
    return sign(secret, Ticket(*numbers, len(deck.version.slides), store.clock(), *names))


def check_ticket(user: User, token: str) -> ShownDeck | None:
    """Return what a ticket covers, or None if it is not valid. Raises AccessDenied for another user's."""
    secret, time_us = ticket_secret(user.store), user.store.clock() - _DELIVERY_US
    if not (ticket := verified(secret, Ticket, token, time_us)):
        first_release = verified(signing_secret(user.store), Ticket, token, time_us)
        return _by_numbers(user, first_release) if first_release else None
    if ticket.holder != _holder(secret, user):
        raise AccessDenied("not_yours")
    material = Material(ticket.material, user.course.id, BY_TEXT + ticket.text)
    return _shown(user, ticket, ticket.deck_key, material, ticket.label)


def _by_numbers(user: User, ticket: Ticket) -> ShownDeck:
    if (ticket.course, ticket.learner) != (user.session.course, user.session.learner):
        raise AccessDenied("not_yours")
    with user.store.read() as db:
        decks = stored_decks(db, ticket.course)
    deck = decks[ticket.deck]
    material = Material(material_id(user.course.id, deck, decks.values()), user.course.id)
    return _shown(user, ticket, deck.key, material, deck.label)


def _shown(user: User, ticket: Ticket, key: str, material: Material, label: str) -> ShownDeck:
    whose, life = (
        (user.course, user.learner, user.session.learner),
        (ticket.issued_us, ticket.expires_s * SECOND),
    )
    return ShownDeck(*whose, key, material, label, ticket.pages, *life)


def _holder(secret: str, user: User) -> str:
    return hmac.digest(secret.encode(), f"{user.course.id}\0{user.learner}".encode(), "sha256")[:16].hex()
