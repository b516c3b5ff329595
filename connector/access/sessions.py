"""Starts the session of a launch, and finds the person and the course that a session stands for."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from lector.adapters.lti.claims import Launch
from lector.connector.access.errors import AccessDenied
from lector.connector.access.roles import record_launch
from lector.connector.access.sign_ins import NewSession, open_sign_ins, start_session
from lector.connector.access.sign_ins import expiry_s as expiry_s
from lector.connector.access.signed_tokens import Link, Session
from lector.connector.analytics.roster import OwnGroups
from lector.connector.config.settings import Settings
from lector.connector.store import sign_ins, surrogate_ids
from lector.connector.store.database import Store
from lector.connector.store.participants import CourseRole, Participant, participant, roster_kind
from lector.connector.store.queries.courses import StoredCourse, course_by_number


@dataclass(frozen=True, slots=True)
class User:
    """Someone who is signed in. `learner` is their identifier, and is empty for a teacher's link."""

    store: Store
    settings: Settings
    session: Session
    course: StoredCourse
    learner: str
    granted_decks: frozenset[int] = field(default=frozenset(), kw_only=True)
    """The decks that launches have granted to this sign-in, whatever their rules."""
    signed_in_us: int = field(default=0, kw_only=True)
    """When the first of their open sign-ins for these pages in this browser began."""
    group_ids: frozenset[str] | None = field(default=None, kw_only=True)
    """The platform's ids of their groups in this course, or None where these are not known."""
    non_editing: bool = field(default=False, kw_only=True)
    form_tokens: frozenset[str] = field(default=frozenset(), kw_only=True)
    """Those of all their open sign-ins for these pages in this browser, so that older tabs go on working."""
    own_groups: OwnGroups | None = field(default=None, kw_only=True)
    """The groups whose students a non-editing teacher may see, or None where nothing limits them."""
    unconfirmed: bool = field(default=False, kw_only=True)
    """They are taken for a non-editing teacher, because the roster could not be fetched."""

    @property
    def teaches(self) -> bool:
        return self.session.role == "teacher"


def start_from_launch(
    store: Store, settings: Settings, launch: Launch, course: int, browsers: Sequence[str]
) -> NewSession:
    """Record what a verified launch says about its person, and sign them in. Raises AccessDenied."""
    number = record_launch(store, settings, launch, course)
    expires_s = expiry_s(store, settings.web.session_hours)
    link = Link(course, number, expires_s, "teacher" if launch.teacher else "student")
    return start_session(store, settings, link, browsers, launch.locale[:2].lower())


def grant_deck(store: Store, session: Session, deck: int) -> None:
    """Let a session's person open a deck in that browser, whatever its rules, until the sign-in ends."""
    with store.write() as db:
        if sign_in := sign_ins.find(db, session.form_token):
            sign_ins.change(db, sign_in, decks=sorted({*sign_in.decks, deck}))


def user_of(store: Store, settings: Settings, session: Session) -> User:
    """Find out what a session's person may do now. Raises AccessDenied if they may do nothing."""
    if session.role == "admin":
        raise AccessDenied("not_yours")
    with store.read() as db:
        if not (course := course_by_number(db, session.course)):
            raise AccessDenied("session_over")
        learner = surrogate_ids.learner_keys(db, [session.learner]).get(session.learner, "")
        opened, known = open_sign_ins(db, session), participant(db, course.number, session.learner)
        separate_groups = session.role == "teacher" and roster_kind(db, course.number).separate_groups
    if known.has_left:
        raise AccessDenied("unenrolled")
    role = _role(session, known)
    non_editing = role in ("non_editing", "unconfirmed")
    return User(
        store,
        settings,
        session,
        course,
        learner,
        granted_decks=frozenset(deck for one in opened for deck in one.decks),
        signed_in_us=min((one.started_us for one in opened), default=store.clock()),
        form_tokens=frozenset(one.form_token for one in opened),
        group_ids=known.group_ids,
        non_editing=non_editing,
        own_groups=_own_groups(known, role) if non_editing and separate_groups is not False else None,
        unconfirmed=role == "unconfirmed",
    )


def _role(session: Session, known: Participant) -> CourseRole:
    if session.role != "teacher":
        return "student"
    if not session.learner:
        return "teacher"
    if not known.launch or known.launch.role == "student":
        raise AccessDenied("role_changed")
    return known.launch.role


def _own_groups(known: Participant, role: CourseRole) -> OwnGroups:
    if role == "unconfirmed":
        return OwnGroups()
    return OwnGroups(known.group_ids or frozenset(), known.member.groups if known.member else ())
