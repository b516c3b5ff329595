"""Links for people whom no platform launches."""

import time
from collections.abc import Callable

from lector.adapters.xapi import agents
from lector.connector.access.signed_tokens import Link, sign
from lector.connector.access.signing_keys import signing_secret
from lector.connector.config.settings import Settings
from lector.connector.store import surrogate_ids
from lector.connector.store.database import Store
from lector.connector.store.queries.courses import find_course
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
    """Without a learner, the teacher's. Raises UsageError."""
    with store.read() as db:
        number = find_course(db, course).number
    student = 0 if learner is None else _student(store, settings, learner, warn)
    link = Link(number, student, int(time.time() + hours * 3600), "student" if student else "teacher")
    return f"{settings.web.address}/enter?link={sign(signing_secret(store), link)}"


def _student(store: Store, settings: Settings, typed: str, warn: Callable[[str], object]) -> int:
    """Where the reader is the only source, a student is new until their first link."""
    with store.read() as db:
        known = learners_called(db, typed)
    if len(known) > 1:
        raise UsageError(
            "several learners have this name; give one of:" + "".join(f'\n  "{k}"' for k in known)
        )
    key = known[0] if known else agents.parse(typed, settings.home_page)
    with store.write() as db:
        number = surrogate_ids.learner_numbers(db, [key]).get(key)
    if number is None:
        raise UsageError("this learner was erased, and nothing more is recorded about them")
    if not known:
        warn(f'This learner is new to the store, and will be recorded as "{key}".')
    return number
