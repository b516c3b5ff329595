"""Stores sign-ins. An ended one keeps its row until it expires, so that its pages can say why it ended."""

from collections.abc import Collection, Iterable
from typing import Literal

from msgspec import Struct, convert, structs
from sqlalchemy import Connection, bindparam, delete, select, update

from lector.connector.store.database import insert_if_absent, now_us
from lector.connector.store.prepared import PreparedQuery
from lector.connector.store.schema.people import sign_ins

Ending = Literal["left", "replaced", "unenrolled", "role_changed"]
_UNEXPIRED = select(sign_ins).where(sign_ins.c.expires_us > bindparam("now"))
_BY = {
    name: PreparedQuery(_UNEXPIRED.where(sign_ins.c[name] == bindparam("value")))
    for name in ("form_token", "browser", "learner", "course")
}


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
    return next(iter(_select(db, "form_token", [form_token])), None)


def in_browsers(db: Connection, browsers: Collection[str]) -> list[SignIn]:
    return _select(db, "browser", filter(None, browsers))


def of_learners(db: Connection, learners: Collection[int]) -> list[SignIn]:
    return _select(db, "learner", learners)


def in_course(db: Connection, course: int) -> list[SignIn]:
    return _select(db, "course", [course])


def change(db: Connection, sign_in: SignIn, **values: object) -> None:
    db.execute(update(sign_ins).filter_by(form_token=sign_in.form_token).values(values))


def end(db: Connection, ending: Collection[SignIn], reason: Ending) -> None:
    for sign_in in ending:
        if not sign_in.ended:
            change(db, sign_in, ended=reason)


def _select(db: Connection, column: str, values: Iterable[int | str]) -> list[SignIn]:
    rows = (row for value in set(values) for row in _BY[column].rows(db, now=now_us(db), value=value))
    return [convert(row, SignIn, from_attributes=True) for row in rows]
