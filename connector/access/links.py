"""Makes and checks the signed links that an administrator hands out."""

from collections.abc import Callable

from lector.adapters.xapi import agents
from lector.connector.access.errors import AccessDenied
from lector.connector.access.sessions import expiry_s
from lector.connector.access.sign_ins import hold_learner
from lector.connector.access.signed_tokens import Link, sign, verified
from lector.connector.access.signing_keys import signing_secret
from lector.connector.config.settings import Settings
from lector.connector.store import surrogate_ids
from lector.connector.store.database import Store
from lector.connector.store.home_pages import home_page
from lector.connector.store.participants import participant
from lector.connector.store.platforms import all_platforms
from lector.connector.store.queries.courses import StoredCourse, find_course
from lector.connector.store.queries.learners import learners_called
from lector.scoring.errors import UsageError


def make_link(
    store: Store,
    settings: Settings,
    course: str | None,
    learner: str | None,
    hours: float,
    warn: Callable[[str], object],
) -> str:
    """Make a student's link, or the teacher's if no learner is given. Raises UsageError."""
    with store.read() as db:
        chosen = find_course(db, course)
    number = chosen.number
    student = 0 if learner is None else _student(store, settings, chosen, learner, warn)
    with store.read() as db:
        if participant(db, number, student).has_left:
            warn("This learner has left the course. The link works only once they are enrolled again.")
    link = Link(number, student, expiry_s(store, hours), "student" if student else "teacher")
    if student:
        hold_learner(store, link)
    return _address(store, settings, link)


def make_admin_link(store: Store, settings: Settings, hours: float) -> str:
    """Make a link to the administrator's page, with all courses."""
    return _address(store, settings, Link(0, 0, expiry_s(store, hours), "admin"))


def check_link(store: Store, token: str) -> Link:
    if not (link := verified(signing_secret(store), Link, token, store.clock())):
        raise AccessDenied("bad_link")
    with store.read() as db:
        if participant(db, link.course, link.learner).has_left:
            raise AccessDenied("unenrolled")
    return link


def _address(store: Store, settings: Settings, link: Link) -> str:
    return f"{settings.web.address}/enter?link={sign(signing_secret(store), link)}"


def _student(
    store: Store, settings: Settings, course: StoredCourse, typed: str, warn: Callable[[str], object]
) -> int:
    """Return a learner's number. A learner who is new to the store is added to it."""
    with store.read() as db:
        site = home_page(db, settings, (course.id, *course.ids))
        sites = {platform.home_page for platform in all_platforms(db, settings)}
        elsewhere = sites - {site} if site in sites else set()
        known = [key for key in learners_called(db, typed) if agents.home_page(key) not in elsewhere]
    if len(known) > 1:
        choices = "".join(f'\n  "{key}"' for key in known)
        raise UsageError(f"several learners have this name; give one of:{choices}")
    key = known[0] if known else agents.parse(typed, site)
    with store.write() as db:
        number = surrogate_ids.learner_numbers(db, [key]).get(key)
    if number is None:
        raise UsageError("this learner was erased, and nothing more is recorded about them")
    if not known:
        warn(f'This learner is new to the store, and will be recorded as "{key}".')
    return number
