"""Turns a verified LTI launch into a session in its course."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete

from lector.adapters.lti.claims import Launch, LaunchRefused
from lector.adapters.lti.oidc import LOGIN_LASTS_S
from lector.connector.access.activities import first_page
from lector.connector.access.course_setup import course_for
from lector.connector.access.deck_links import linked_deck
from lector.connector.access.framing import remember_origin
from lector.connector.access.sessions import start_from_launch
from lector.connector.access.sign_ins import NewSession
from lector.connector.config.settings import Settings
from lector.connector.store.database import Store, insert_if_absent, now_us
from lector.connector.store.schema.access import launches
from lector.scoring.reading.events import SECOND


class Admission(NamedTuple):
    """The session that a launch started, and the page below its home to which it leads."""

    new: NewSession
    page: str


def admit(store: Store, settings: Settings, launch: Launch, browsers: Sequence[str]) -> Admission:
    """Let a launch in. Raises AccessDenied, or LaunchRefused if any process has seen it before."""
    with store.write() as db:
        _use_nonce(db, launch.nonce)
    course = course_for(store, settings, launch)
    linked = linked_deck(store, launch)
    with store.write() as db:
        remember_origin(db, course, launch)
    new = start_from_launch(store, settings, launch, course, browsers)
    return Admission(new, first_page(store, launch, new.session, linked))


def _use_nonce(db: Connection, nonce: str) -> None:
    db.execute(delete(launches).where(launches.c.expires_us < now_us(db)))
    # Twice its life, since the clocks of our machines may differ.
    expires_us = now_us(db) + 2 * LOGIN_LASTS_S * SECOND
    if not insert_if_absent(db, launches, nonce=nonce, expires_us=expires_us):
        raise LaunchRefused("this launch was used before")
