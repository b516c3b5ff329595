"""Carries a launch's purpose, to open a deck or to select content, on to the page that serves it.

It travels in the page's address, in a token that only the sign-in which the launch began can use.
"""

from typing import TypeVar

from lector.adapters.lti.claims import DeepLinkRequest, Launch
from lector.connector.access.deck_links import LinkedDeck
from lector.connector.access.errors import AccessDenied
from lector.connector.access.sessions import User
from lector.connector.access.signed_tokens import Session, SignedToken, sign, verified
from lector.connector.access.signing_keys import signing_secret
from lector.connector.pipeline.uploads import retitle_upload
from lector.connector.store.database import Store
from lector.connector.store.launched_courses import ask_for_roster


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


def first_page(store: Store, launch: Launch, session: Session, linked: LinkedDeck | None) -> str:
    """Return where below its home a launch leads: to the picker, to the link's deck, or nowhere further."""
    secret = signing_secret(store) + session.form_token
    holder, course = (session.course, session.learner, session.expires_s), launch.course
    if launch.deep_link:
        with store.write() as db:  # The teacher may just have added a file.
            ask_for_roster(db, session.course)
        selecting = Selecting(*holder, course.id, course.platform, course.deployment, launch.deep_link)
        return f"select?launch={sign(secret, selecting)}"
    if linked:
        retitle_upload(store, session.course, linked.key, launch.activity_title)
        return f"open?launch={sign(secret, Opening(*holder, linked))}"
    return ""


def purpose(user: User, kind: type[_Purpose], token: str) -> _Purpose:
    """Return what a token from `first_page` holds. Raises AccessDenied for that of another sign-in."""
    secret, now_us = signing_secret(user.store), user.store.clock()
    tried = (verified(secret + form_token, kind, token, now_us) for form_token in user.form_tokens)
    if not (found := next(filter(None, tried), None)):
        raise AccessDenied("session_over")
    return found
