"""Starts a browser's session, and finds the course and the learner that it stands for."""

import secrets
from dataclasses import dataclass, field

from lector.connector.access.errors import AccessDenied
from lector.connector.access.signed_tokens import Link, Session, sign, verified
from lector.connector.access.signing_keys import signing_secret
from lector.connector.config.settings import Settings
from lector.connector.store import surrogate_ids
from lector.connector.store.database import Store
from lector.connector.store.queries.courses import StoredCourse, course_by_number
from lector.scoring.reading.events import SECOND


@dataclass(frozen=True, slots=True)
class User:
    """Someone who is signed in. `learner` is a student's identifier, and is empty for a teacher."""

    store: Store
    settings: Settings
    session: Session
    course: StoredCourse
    learner: str
    granted_decks: frozenset[int] = field(default=frozenset(), kw_only=True)
    """The decks that launches have granted to this sign-in, whatever their rules."""
    group_ids: frozenset[str] | None = field(default=None, kw_only=True)
    """The platform's ids of their groups in this course, or None where these are not known."""
    non_editing: bool = field(default=False, kw_only=True)

    @property
    def teaches(self) -> bool:
        return self.session.role == "teacher"


def expiry_s(store: Store, hours: float) -> int:
    return int(store.clock() / SECOND + hours * 3600)


def start_session(store: Store, settings: Settings, link: Link, language: str) -> str:
    """Return the token of a new session, which never outlasts the link that granted it."""
    expires_s = min(link.expires_s, expiry_s(store, settings.web.session_hours))
    session = Session(link.course, link.learner, expires_s, link.role, language, secrets.token_hex(16))
    return sign(signing_secret(store), session)


def check_session(store: Store, token: str) -> Session:
    if not (session := verified(signing_secret(store), Session, token, store.clock())):
        raise AccessDenied("session_over")
    return session


def course_and_learner(store: Store, session: Session) -> tuple[StoredCourse, str]:
    """Look up a session's course and learner. Raises AccessDenied if either is gone."""
    with store.read() as db:
        course = course_by_number(db, session.course)
        learner = surrogate_ids.learner_keys(db, [session.learner]).get(session.learner, "")
    if not course or (session.role == "student" and not learner):
        raise AccessDenied("session_over")
    return course, learner
