"""Starts, checks and ends sign-ins. A session's cookie counts only while its sign-in lasts on the server."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from lector.connector.access.errors import AccessDenied
from lector.connector.access.signed_tokens import Link, Session, sign, verified
from lector.connector.access.signing_keys import signing_secret
from lector.connector.config.settings import Settings
from lector.connector.store import sign_ins, surrogate_ids
from lector.connector.store.database import Store, now_us
from lector.connector.store.persons import same_person
from lector.connector.store.sign_ins import SignIn
from lector.scoring.reading.events import SECOND


@dataclass(frozen=True, slots=True)
class NewSession:
    """A session that has just begun, with the values of its cookie and of its browser's."""

    session: Session
    token: str
    browser: str


def expiry_s(store: Store, hours: float) -> int:
    return int(store.clock() / SECOND + hours * 3600)


def start_session(
    store: Store, settings: Settings, link: Link, browsers: Sequence[str], language: str = ""
) -> NewSession:
    """Start a session, which never outlasts its link, and end everybody else's in this browser.

    `browsers` are the ids that the browser sent. It keeps the first, or gets a new one.
    """
    expires_s = min(link.expires_s, expiry_s(store, settings.web.session_hours))
    session = Session(link.course, link.learner, expires_s, link.role, language, secrets.token_hex(16), True)
    browser = next(iter(browsers), None) or secrets.token_hex(16)
    with store.write() as db:
        require_not_erased(db, link.learner)
        own = same_person(db, link.learner)
        others = [one for one in sign_ins.in_browsers(db, browsers) if one.learner not in own]
        sign_ins.end(db, others, "replaced")
        sign_ins.add(db, _sign_in(session, browser, now_us(db)))
    return NewSession(session, sign(signing_secret(store), session), browser)


def hold_learner(store: Store, link: Link) -> None:
    """Store a sign-in that no browser has, so that a link's learner is not deleted as unused meanwhile."""
    whose = (link.learner, link.course, link.role)
    with store.write() as db:
        sign_ins.add(db, SignIn(secrets.token_hex(16), "", *whose, now_us(db), link.expires_s * SECOND))


def check_session(store: Store, token: str, browser: str) -> Session:
    """Return the session in a cookie. Raises AccessDenied, with the reason, if it is over."""
    if not (session := verified(signing_secret(store), Session, token, store.clock())):
        raise AccessDenied("session_over")
    with store.read() as db:
        require_not_erased(db, session.learner)
        sign_in = sign_ins.find(db, session.form_token)
    if not (sign_in := sign_in or _adopt(store, session)):
        raise AccessDenied("session_over")
    if sign_in.ended:
        raise AccessDenied(sign_in.ended)
    if browser and browser != sign_in.browser:
        _end_if_replaced(store, sign_in, browser)
    return session


def open_sign_ins(db: Connection, session: Session) -> list[SignIn]:
    """Return a session's sign-in, and its person's others for the same pages in the same browser."""
    if not (current := sign_ins.find(db, session.form_token)):
        return []
    pages = (session.course, session.role)
    earlier = (one for one in sign_ins.in_browsers(db, [current.browser]) if not one.ended)
    return [current, *(one for one in earlier if one != current and (one.course, one.role) == pages)]


def roles_in_browser(store: Store, browser: str) -> set[str]:
    with store.read() as db:
        return {one.role for one in sign_ins.in_browsers(db, [browser]) if not one.ended}


def sign_out(
    store: Store,
    settings: Settings,
    form_token: str,
    session: Session | None,
    browsers: Sequence[str],
    *,
    from_our_page: bool,
) -> None:
    """End all sessions of the person whose form this is, and of whoever is signed in in this browser.

    The form may be an older tab's. Raises AccessDenied if another site could have sent it.
    """
    lasts_us = expiry_s(store, settings.web.session_hours) * SECOND
    with store.write() as db:
        asker = sign_ins.find(db, form_token)
        current = sign_ins.find(db, session.form_token) if session else None
        here = {*sign_ins.in_browsers(db, browsers), *filter(None, [current])}
        if not (from_our_page or (asker and (asker in here or not here))):
            raise AccessDenied("old_form")
        leaving = {one for one in here if not one.ended}.union(filter(None, [asker]))
        learners = set().union(*(same_person(db, one.learner) for one in leaving))
        for one in leaving.union(sign_ins.of_learners(db, learners)):
            # The row outlasts every cookie that `_adopt` has yet to see.
            sign_ins.change(db, one, ended="left", expires_us=max(one.expires_us, lasts_us))


def require_not_erased(db: Connection, learner: int) -> None:
    if learner and not surrogate_ids.learner_keys(db, [learner]):
        raise AccessDenied("erased_since")


def _sign_in(session: Session, browser: str, started_us: int) -> SignIn:
    whose = (session.learner, session.course, session.role)
    return SignIn(session.form_token, browser, *whose, started_us, session.expires_s * SECOND)


def _adopt(store: Store, session: Session) -> SignIn | None:
    """Store the sign-in of a cookie from before sign-ins were stored, so that it can end like any other."""
    if session.stored:
        return None
    with store.write() as db:
        sign_in, theirs = _sign_in(session, "", 0), sign_ins.of_learners(db, same_person(db, session.learner))
        sign_ins.add(db, sign_in)
        if any(one.ended == "left" for one in theirs):
            sign_ins.end(db, [sign_in], "left")
        return sign_ins.find(db, session.form_token)


def _end_if_replaced(store: Store, sign_in: SignIn, browser: str) -> None:
    """End a sign-in if somebody has since signed in here by a request that did not carry the browser's id."""
    with store.read() as db:
        later = {
            one.learner for one in sign_ins.in_browsers(db, [browser]) if one.started_us > sign_in.started_us
        }
        if later <= same_person(db, sign_in.learner):
            return
    with store.write() as db:
        sign_ins.end(db, [sign_in], "replaced")
    raise AccessDenied("replaced")
