"""Resolves identifiers: finds which of them are one learner."""

import json
from collections.abc import Collection, Mapping

from msgspec.structs import replace
from sqlalchemy import Connection, delete, exists, insert, select, update

from lector.adapters.xapi import agents
from lector.connector.store import bulk, surrogate_ids, tombstones
from lector.connector.store.database import Store
from lector.connector.store.dirty_days import days_of, mark_dirty
from lector.connector.store.rows import LearnerDay, Row
from lector.connector.store.schema.courses import members
from lector.connector.store.schema.events import aliases, learners
from lector.connector.store.shared_state import (
    SharedCounter,
    SharedValue,
    advance,
    set_shared_value,
)

_BATCH = 5000


class _Identifier(Row, frozen=True):
    id: int
    key: str
    hashed: str | None
    canonical: int
    """Null, despite its type, until the identifier has been resolved once."""
    linked: bool


class _Membership(Row, frozen=True):
    course: int
    learner: int
    teacher: bool


def save_aliases(store: Store, table: Mapping[str, str], home_pages: Mapping[str, str]) -> None:
    """Replace the aliases and equivalent home pages. After any change, every identifier is resolved again."""
    plain = {
        agents.with_home_page(alias, home_pages): agents.with_home_page(learner, home_pages)
        for alias, learner in table.items()
    }
    hashes = {agents.hashed(key): plain.get(key, key) for key in (*plain, *plain.values())}
    wanted = {alias: learner for alias, learner in hashes.items() if alias} | plain
    with store.read() as db:
        stored = {row.alias: row.learner for row in db.execute(select(aliases))}
        if (stored, set()) == _without_erased(db, wanted) and tombstones.same_home_pages(db) == home_pages:
            return
    with store.write(exclusive=True) as db:
        kept, further = _without_erased(db, wanted)
        tombstones.add(db, further)
        db.execute(delete(aliases))
        if kept:
            db.execute(insert(aliases), [{"alias": alias, "learner": to} for alias, to in kept.items()])
        set_shared_value(db, SharedValue.HOME_PAGES, json.dumps(home_pages, sort_keys=True))
        db.execute(update(learners).values(linked=False))


def canonical_keys(db: Connection, keys: Collection[str]) -> dict[str, str]:
    """Map identifiers to canonical ones: by home page, then by alias, then from a hash to its address."""
    home_pages = tombstones.same_home_pages(db)
    moved = {key: agents.with_home_page(key, home_pages) for key in keys}
    hashes = [key for key in moved.values() if key.startswith("sha1 ")]
    addresses = bulk.lookup(db, learners.c.hashed, hashes, learners.c.key)
    listed = bulk.lookup(db, aliases.c.alias, moved.values(), aliases.c.learner)
    return {key: listed.get(at) or addresses.get(at, at) for key, at in moved.items()}


def resolve_batch(store: Store) -> bool:
    """Resolve a batch of identifiers, and mark the days that this changes. Returns False if none was left."""
    with store.read() as db:
        if not db.scalar(select(exists().where(~learners.c.linked))):
            return False
    with store.write(exclusive=True) as db:
        unresolved = db.scalars(select(learners.c.id).where(~learners.c.linked).limit(_BATCH)).all()
        batch = bulk.select_by(db, learners.c.id, unresolved, _Identifier)
        twins = bulk.select_by(db, learners.c.key, [row.hashed for row in batch if row.hashed], _Identifier)
        before = {row.key: row for row in (*batch, *twins)}
        canonical = canonical_keys(db, before)
        numbers = surrogate_ids.learner_numbers(db, set(canonical.values()))
        after = {row: numbers.get(canonical[key], row.id) for key, row in before.items()}
        bulk.upsert(db, learners, [replace(row, canonical=to, linked=True) for row, to in after.items()])
        _mark_moves(db, {row: to for row, to in after.items() if to != row.canonical})
    return True


def identifiers(db: Connection, canonical: Collection[int]) -> dict[int, int]:
    """Map every identifier of these learners to its learner."""
    return {row.id: row.canonical for row in bulk.select_by(db, learners.c.canonical, canonical, _Identifier)}


def courses_taught(db: Connection, numbers: Collection[int]) -> set[tuple[int, int]]:
    """Return (course, identifier) wherever a roster names one of these identifiers as a teacher."""
    rows = bulk.select_by(db, members.c.learner, numbers, _Membership)
    return {(row.course, row.learner) for row in rows if row.teacher}


def _without_erased(db: Connection, table: Mapping[str, str]) -> tuple[dict[str, str], set[str]]:
    """Split off erased learners' aliases. Returns the rest, and erased learners' new identifiers.

    An identifier that the store knows already is not among those: a slip in a file must not erase anybody.
    """
    gone = tombstones.erased(db, {*table, *table.values()})
    erased = {learner for alias, learner in table.items() if alias in gone or learner in gone}
    further = {
        key for alias, learner in table.items() if learner in erased for key in (alias, learner)
    } - gone
    kept = {alias: learner for alias, learner in table.items() if learner not in erased}
    return kept, further.difference(bulk.lookup(db, learners.c.key, further, learners.c.id))


def _mark_moves(db: Connection, moves: Mapping[_Identifier, int]) -> None:
    """Mark each identifier's days as dirty for the learner that it left, and for the one that it joined."""
    left = {row.id: row.canonical for row in moves if row.canonical}
    days = days_of(db, left)
    days |= {LearnerDay(left[day.learner], day.utc_day) for day in days}
    # Where the roster names a teacher by this identifier, all reading of both learners is affected.
    teaching = {number for _, number in courses_taught(db, [row.id for row in moves])}
    teachers = {who for row, to in moves.items() if row.id in teaching for who in (row.canonical, to) if who}
    mark_dirty(db, days | days_of(db, identifiers(db, teachers)))
    if left:
        advance(db, SharedCounter.CACHE_EPOCH)
