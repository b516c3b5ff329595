"""Decides who may open the administrator's page, and which courses it shows them."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from lector.connector.access.errors import AccessDenied
from lector.connector.access.sessions import User
from lector.connector.access.sign_ins import NewSession, start_session
from lector.connector.access.signed_tokens import Link, Session
from lector.connector.store.database import Store
from lector.connector.store.launched_courses import launches_of
from lector.connector.store.schema.people import launch_details


def site_of(address: str) -> str:
    """Return what the addresses of all courses of one Moodle, or of one deployment elsewhere, begin with."""
    return address[: max(address.rfind("/"), address.rfind("=")) + 1]


def administers(user: User) -> bool:
    """Say whether a teacher's last launch said that they administer the platform."""
    with user.store.read() as db:
        return user.teaches and bool(_own_site(db, user.session))


def start_from_course(user: User, browsers: Sequence[str]) -> NewSession:
    """Sign a platform's administrator in to their page, for as long as their launch lasts."""
    if not administers(user):
        raise AccessDenied("administrators_only")
    own = user.session
    link = Link(own.course, own.learner, own.expires_s, "admin")
    return start_session(user.store, user.settings, link, browsers, own.language)


def administered_site(store: Store, session: Session) -> str | None:
    """Return the site whose courses a session may see, or None if it may see all. Raises AccessDenied."""
    if session.role == "admin" and not (session.course or session.learner):
        return None
    with store.read() as db:
        if session.role == "admin" and (site := _own_site(db, session)):
            return site
    raise AccessDenied("administrators_only")


def _own_site(db: Connection, session: Session) -> str:
    said = select(launch_details.c.administrator).filter_by(course=session.course, learner=session.learner)
    if not db.scalar(said):
        return ""
    # A folder's course can be launched from several sites, and then does not tell which one is theirs.
    sites = {site_of(launched.address) for launched in launches_of(db, session.course)}
    return sites.pop() if len(sites) == 1 else ""
