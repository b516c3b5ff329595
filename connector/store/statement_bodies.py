"""Stores each statement's bytes as a few values, beside the forms and actors that statements share."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

from sqlalchemy import Connection

from lector.adapters.xapi.outgoing.forms import FilledForm
from lector.connector.store import bulk
from lector.connector.store.rows import Row
from lector.connector.store.schema.outbox import statement_actors, statement_forms
from lector.connector.store.surrogate_ids import short_digest

text_id = lru_cache(maxsize=20_000)(short_digest)
"""Return the id of a form or an actor, which is a hash of its text."""


class StoredBody(Protocol):
    """A row of `statements`, or the part of it that gives the statement's bytes."""

    @property
    def uuid(self) -> str: ...
    @property
    def learner(self) -> int: ...
    @property
    def form(self) -> int | None: ...
    @property
    def actor(self) -> int | None: ...
    @property
    def body(self) -> bytes | None: ...


class _Form(Row, frozen=True):
    id: int
    text: bytes


class _ActorKey(Row, frozen=True):
    learner: int
    id: int


class _Actor(_ActorKey, frozen=True):
    text: bytes


def save_texts(db: Connection, forms: set[bytes], actors: set[tuple[int, bytes]]) -> None:
    """Store those of these forms, and of these learners' actors, that are new."""
    by_id = {text_id(form): form for form in forms}
    known = bulk.lookup(db, statement_forms.c.id, by_id, statement_forms.c.id)
    new = [_Form(number, by_id[number]) for number in sorted(by_id.keys() - known)]
    bulk.insert(db, statement_forms, new, skip_existing=True)
    rows = sorted(_Actor(learner, text_id(actor), actor) for learner, actor in actors if actor)
    bulk.insert(db, statement_actors, rows, skip_existing=True)


def bodies(db: Connection, rows: Sequence[StoredBody]) -> list[bytes]:
    """Return the bytes of these statements. They are empty where retention has deleted the body."""
    forms = bulk.lookup(db, statement_forms.c.id, {row.form for row in rows} - {None}, statement_forms.c.text)
    keys = {_ActorKey(row.learner, row.actor) for row in rows if row.actor is not None}
    actors = {(one.learner, one.id): one.text for one in bulk.select(db, statement_actors, keys, _Actor)}

    def whole(row: StoredBody) -> bytes:
        if row.form is None or not row.body:
            return row.body or b""
        actor = b"" if row.actor is None else actors[row.learner, row.actor]
        return FilledForm(forms[row.form], actor, row.body).statement(row.uuid)

    return list(map(whole, rows))
