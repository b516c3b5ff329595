"""Finds one deck's current revision, without loading the course's decks."""

from sqlalchemy import Connection, bindparam, func, select

from lector.connector.store.schema.courses import decks, editions

_OTHERS = editions.alias()
_NEWEST_TEXT = select(_OTHERS.c.text).where(_OTHERS.c.deck == decks.c.id).order_by(_OTHERS.c.version.desc())
# Built once, because every report from the reader asks.
_REVISION = select(func.min(editions.c.version)).where(
    decks.c.course == bindparam("course"),
    decks.c.key == bindparam("key"),
    editions.c.deck == decks.c.id,
    editions.c.text == _NEWEST_TEXT.limit(1).scalar_subquery(),
)


def current_revision(db: Connection, course: int, key: str) -> int | None:
    """Return the deck's `StoredDeck.revision`, or None if the course has no such deck."""
    return db.scalar(_REVISION, {"course": course, "key": key})
