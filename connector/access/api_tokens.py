"""Makes and checks the API's bearer tokens. They are long and random, so a plain hash protects them."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from lector.connector.store.database import Store, now_us
from lector.connector.store.queries.courses import find_course
from lector.connector.store.schema.access import api_tokens
from lector.scoring.calendar import from_us
from lector.scoring.errors import UsageError

_NAME = re.compile(r"\w[\w .@-]{0,63}")


@dataclass(frozen=True, slots=True)
class Grant:
    """What a token may read. `courses` are IRIs, and None means all courses, including future ones."""

    name: str
    courses: tuple[str, ...] | None
    made: datetime

    def covers(self, course: str) -> bool:
        return self.courses is None or course in self.courses


def make_token(store: Store, name: str, courses: Sequence[str] | None) -> str:
    """Return a new token for the courses with these ids or titles, or for all. Only its hash is stored."""
    token = f"lector_{secrets.token_urlsafe(32)}"
    with store.write(exclusive=True) as db:
        ids = sorted({find_course(db, one).id for one in courses}) if courses else None
        if not _NAME.fullmatch(name):
            raise UsageError("a token's name has up to 64 letters, digits, spaces and the signs . _ @ -")
        if db.scalar(select(api_tokens.c.name).filter_by(name=name)):
            raise UsageError(f"a token called {name} exists; revoke it first, or choose another name")
        db.execute(
            insert(api_tokens).values(name=name, digest=_digest(token), courses=ids, made_us=now_us(db))
        )
    return token


def revoke_token(store: Store, name: str) -> None:
    with store.write() as db:
        if not (_NAME.fullmatch(name) and db.execute(delete(api_tokens).filter_by(name=name)).rowcount):
            raise UsageError("no token has this name; `lector token list` shows them")


def grants(db: Connection) -> list[Grant]:
    return [_grant(row) for row in db.execute(select(api_tokens).order_by(api_tokens.c.name))]


def grant_of(db: Connection, token: str) -> Grant | None:
    row = db.execute(select(api_tokens).filter_by(digest=_digest(token))).first()
    return _grant(row) if row else None


def _grant(row: Any) -> Grant:
    courses = None if row.courses is None else tuple(row.courses)
    return Grant(row.name, courses, from_us(row.made_us).replace(microsecond=0))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
