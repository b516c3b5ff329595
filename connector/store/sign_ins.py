"""Stores sign-ins. An ended one keeps its row until it expires, so that its pages can say why it ended."""

from collections.abc import Collection
from typing import Literal

from msgspec import Struct, convert, structs
from sqlalchemy import ColumnElement, Connection, delete, select, update

from lector.connector.store.database import insert_if_absent, now_us
from lector.connector.store.schema.people import sign_ins

Ending = Literal["left", "replaced", "unenrolled", "role_changed"]


class SignIn(Struct, frozen=True):
    """A row of `sign_ins`."""

    form_token: str
    browser: str
    learner: int
    course: int
    role: str
    started_us: int
    expires_us: int
    decks: tuple[int, ...] = ()
    ended: Ending | None = None


def add(db: Connection, sign_in: SignIn) -> None:
    """Store a sign-in, and delete those that have expired."""
    db.execute(delete(sign_ins).where(sign_ins.c.expires_us <= now_us(db)))
    insert_if_absent(db, sign_ins, **structs.asdict(sign_in))


def find(db: Connection, form_token: str) -> SignIn | None:
    return next(iter(_select(db, sign_ins.c.form_token == form_token)), None)


def in_browsers(db: Connection, browsers: Collection[str]) -> list[SignIn]:
    return _select(db, sign_ins.c.browser.in_([browser for browser in browsers if browser]))


def of_learners(db: Connection, learners: Collection[int]) -> list[SignIn]:
    return _select(db, sign_ins.c.learner.in_(learners))


def in_course(db: Connection, course: int) -> list[SignIn]:
    return _select(db, sign_ins.c.course == course)


def change(db: Connection, sign_in: SignIn, **values: object) -> None:
    db.execute(update(sign_ins).filter_by(form_token=sign_in.form_token).values(values))


def end(db: Connection, ending: Collection[SignIn], reason: Ending) -> None:
    for sign_in in ending:
        if not sign_in.ended:
            change(db, sign_in, ended=reason)


def _select(db: Connection, condition: ColumnElement[bool]) -> list[SignIn]:
    rows = db.execute(select(sign_ins).where(condition, sign_ins.c.expires_us > now_us(db)))
    return [convert(row, SignIn, from_attributes=True) for row in rows]
