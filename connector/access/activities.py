"""Carries a launch's purpose, to open a deck or to select content, on to the page that serves it.

It travels in the page's address, in a token that only the sign-in which the launch began can use.
"""

from typing import TypeVar

from lector.adapters.lti.claims import DeepLinkRequest, Launch
from lector.connector.access.deck_links import LinkedDeck, linked_deck
from lector.connector.access.errors import AccessDenied
from lector.connector.access.sessions import User
from lector.connector.access.signed_tokens import Session, SignedToken, sign, verified
from lector.connector.access.signing_keys import signing_secret
from lector.connector.store.database import Store


class Opening(SignedToken, frozen=True):
    salt = "Opening"
    linked: LinkedDeck


class Selecting(SignedToken, frozen=True):
    salt = "Selecting"
    address: str
    platform: int
    deployment: str
    request: DeepLinkRequest


_Purpose = TypeVar("_Purpose", Opening, Selecting)


def first_page(store: Store, launch: Launch, session: Session) -> str:
    """Return the path to which a launch leads: the picker, the link's deck, or else the course's home."""
    holder, course = (session.course, session.learner, session.expires_s), launch.course
    if launch.deep_link:
        selecting = Selecting(*holder, course.id, course.platform, course.deployment, launch.deep_link)
        return f"{session.home}select?launch={sign(_secret(store, session), selecting)}"
    if linked := linked_deck(store, launch):
        return f"{session.home}open?launch={sign(_secret(store, session), Opening(*holder, linked))}"
    return session.home


def purpose(user: User, kind: type[_Purpose], token: str) -> _Purpose:
    """Return what a token from `first_page` holds. Raises AccessDenied for that of another sign-in."""
    if not (found := verified(_secret(user.store, user.session), kind, token, user.store.clock())):
        raise AccessDenied("session_over")
    return found


def _secret(store: Store, session: Session) -> str:
    return signing_secret(store) + session.form_token
