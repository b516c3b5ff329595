"""Finds one deck's current revision, without loading the course's decks."""

from sqlalchemy import Connection, bindparam, func, select

from lector.connector.store.prepared import PreparedQuery
from lector.connector.store.schema.courses import decks, editions

_OTHERS = editions.alias()
_NEWEST = select(func.max(_OTHERS.c.version)).where(_OTHERS.c.deck == decks.c.id).scalar_subquery()
_NOW = editions.alias()
_REVISION = PreparedQuery(
    select(func.min(editions.c.version).label("revision")).where(
        decks.c.course == bindparam("course"),
        decks.c.key == bindparam("key"),
        (_NOW.c.deck == decks.c.id) & (_NOW.c.version == _NEWEST),
        (editions.c.deck == decks.c.id) & (editions.c.text == _NOW.c.text),
    )
)


def current_revision(db: Connection, course: int, key: str) -> int | None:
    """Return the deck's `StoredDeck.revision`, or None if the course has no such deck."""
    revision: int | None = _REVISION.first(db, course=course, key=key).revision
    return revision
