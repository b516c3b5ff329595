"""Resolves identifiers: finds which of them are one learner."""

import dataclasses
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Protocol

from sqlalchemy import Connection, delete, exists, insert, select, update

from lector.adapters.materials.base import Enrolment
from lector.adapters.xapi import agents
from lector.connector.store import bulk, surrogate_ids, tombstones, usernames
from lector.connector.store.database import Store
from lector.connector.store.dirty_days import days_of, mark_dirty
from lector.connector.store.locks import share_identities, try_lock_identities
from lector.connector.store.rows import LearnerDay, Row
from lector.connector.store.schema.courses import members
from lector.connector.store.schema.events import aliases, learners
from lector.connector.store.schema.people import departures, launch_details
from lector.connector.store.shared_state import (
    SharedCounter,
    SharedValue,
    advance,
    set_shared_value,
)

_BATCH = 5000
_UNRESOLVED = ~learners.c.linked & learners.c.erasing.is_(None)


class _Identifier(Row, frozen=True):
    id: int
    key: str
    hashed: str | None
    canonical: int
    """Null, despite its type, until the identifier has been resolved once."""
    linked: bool
    erasing: bool | None


class _Resolved(Row, frozen=True):
    id: int
    key: str
    canonical: int
    linked: bool = True


class _Membership(Row, frozen=True):
    course: int
    learner: int
    teacher: bool


class _LaunchedRole(Row, frozen=True):
    course: int
    learner: int
    role: str


class Person(Protocol):
    """A launch or an enrolment. `user_id` is needed only where `learner` is made from the user name."""

    @property
    def learner(self) -> str: ...
    @property
    def username(self) -> str: ...
    @property
    def user_id(self) -> str: ...


def save_usernames(db: Connection, people: Iterable[Person]) -> None:
    """Learn which user name goes with which id. Call it before giving these people their numbers.

    Any write transaction will do. Only the identifiers that become another learner's are resolved again.
    """
    share_identities(db)
    home_pages, names = tombstones.same_home_pages(db), {}
    for person in people:
        learner = agents.with_home_page(person.learner, home_pages)
        account = usernames.identifier(learner, person.user_id or agents.display(learner))
        if account and (name := usernames.identifier(learner, person.username)) and name != account:
            names[account] = name
    touched = bulk.lookup(db, learners.c.key, usernames.save(db, names), learners.c.canonical)
    # An account at an equivalent home page moves with the one that it stands for.
    known = bulk.select_by(db, learners.c.canonical, set(filter(None, touched.values())), _Identifier)
    wanted = canonical_keys(db, [row.key for row in known])
    current = surrogate_ids.learner_keys(db, {row.canonical for row in known if row.linked})
    for row in sorted(known, key=lambda row: row.key):
        if row.linked and current[row.canonical] != wanted[row.key]:
            db.execute(update(learners).filter_by(id=row.id).values(linked=False))


def as_launched(db: Connection, roster: Sequence[Enrolment]) -> Sequence[Enrolment]:
    """Name a roster's people by user name if learners go by those, since an id may be another's name."""
    if not usernames.are_canonical(db):
        return roster
    return [
        dataclasses.replace(one, learner=name, user_id=one.user_id or agents.display(one.learner))
        if (name := usernames.identifier(one.learner, one.username))
        else one
        for one in roster
    ]


def save_aliases(
    store: Store, table: Mapping[str, str], home_pages: Mapping[str, str], *, by_username: bool = False
) -> None:
    """Replace the aliases and equivalent home pages. After any change, every identifier is resolved again."""
    plain = {
        agents.with_home_page(alias, home_pages): agents.with_home_page(learner, home_pages)
        for alias, learner in table.items()
    }
    hashes = {agents.hashed(key): plain.get(key, key) for key in (*plain, *plain.values())}
    wanted = {alias: learner for alias, learner in hashes.items() if alias} | plain
    with store.read() as db:
        stored = {row.alias: row.learner for row in db.execute(select(aliases))}
        rules = (tombstones.same_home_pages(db), usernames.are_canonical(db))
        if rules == (home_pages, by_username) and (stored, set()) == _without_erased(db, wanted):
            return
    with store.write(exclusive=True) as db:
        kept, further = _without_erased(db, wanted)
        tombstones.add(db, further)
        db.execute(delete(aliases))
        if kept:
            db.execute(insert(aliases), [{"alias": alias, "learner": to} for alias, to in kept.items()])
        set_shared_value(db, SharedValue.HOME_PAGES, json.dumps(home_pages, sort_keys=True))
        set_shared_value(db, SharedValue.BY_USERNAME, "true" if by_username else None)
        usernames.move_home_pages(db, home_pages)
        db.execute(update(learners).values(linked=False))


def canonical_keys(db: Connection, keys: Collection[str]) -> dict[str, str]:
    """Map identifiers to canonical ones: by home page, then by alias, else by user name or from a hash."""
    home_pages = tombstones.same_home_pages(db)
    moved = {key: agents.with_home_page(key, home_pages) for key in keys}
    hashes = [key for key in moved.values() if key.startswith("sha1 ")]
    addresses = bulk.lookup(db, learners.c.hashed, hashes, learners.c.key)
    listed = bulk.lookup(db, aliases.c.alias, moved.values(), aliases.c.learner)
    learnt = addresses | _by_username(db, set(moved.values()))
    return {key: listed.get(at) or learnt.get(at, at) for key, at in moved.items()}


def resolve_batch(store: Store) -> bool:
    """Resolve a batch of identifiers, and mark the days that this changes.

    Returns False if none was left, or another worker is resolving them.
    """
    with store.read() as db:
        if not db.scalar(select(exists().where(_UNRESOLVED))):
            return False
    with store.write() as db:
        if not try_lock_identities(db):
            return False
        if _resolve(db, exclusive=False):
            return True
    with store.write(exclusive=True) as db:
        return _resolve(db, exclusive=True)


def _resolve(db: Connection, *, exclusive: bool) -> bool:
    """Resolve a batch, unless it changes what is counted already and the transaction is not exclusive."""
    unresolved = db.scalars(select(learners.c.id).where(_UNRESOLVED).limit(_BATCH)).all()
    batch = bulk.select_by(db, learners.c.id, unresolved, _Identifier)
    twins = bulk.select_by(db, learners.c.key, [row.hashed for row in batch if row.hashed], _Identifier)
    before = {row.key: row for row in (*batch, *twins) if not row.erasing}
    canonical = canonical_keys(db, before)
    numbers = surrogate_ids.learner_numbers(db, set(canonical.values()))
    after = {row: numbers.get(canonical[key], row.id) for key, row in before.items()}
    # A newcomer who is a learner of their own, as nearly all are, moves nothing.
    moves = {row: to for row, to in after.items() if to != (row.canonical or row.id)}
    teaching = {number for _, number in courses_taught(db, [row.id for row in moves])}
    if not exclusive and (teaching or any(row.canonical for row in moves)):
        return False
    bulk.upsert(db, learners, [_Resolved(row.id, row.key, to) for row, to in sorted(after.items())])
    _mark_moves(db, moves, teaching)
    return True


def identifiers(db: Connection, canonical: Collection[int]) -> dict[int, int]:
    """Map every identifier of these learners to its learner."""
    return {row.id: row.canonical for row in bulk.select_by(db, learners.c.canonical, canonical, _Identifier)}


def courses_taught(db: Connection, numbers: Collection[int]) -> set[tuple[int, int]]:
    """Return (course, identifier) wherever one of these identifiers teaches, or taught until they left."""
    tables = (members, departures)
    rows = (row for table in tables for row in bulk.select_by(db, table.c.learner, numbers, _Membership))
    launches = bulk.select_by(db, launch_details.c.learner, numbers, _LaunchedRole)
    listed = {(row.course, row.learner) for row in rows if row.teacher}
    return listed | {(row.course, row.learner) for row in launches if row.role != "student"}


def _by_username(db: Connection, keys: Collection[str]) -> dict[str, str]:
    """Map ids and user names to their person's canonical identifier, which the alias file may choose."""
    if not (people := usernames.same_people(db, keys)):
        return {}
    chosen = set(db.scalars(select(aliases.c.learner).distinct()))
    first = {key: next(filter(chosen.__contains__, [key, *same]), same[0]) for key, same in people.items()}
    listed = bulk.lookup(db, aliases.c.alias, set(first.values()), aliases.c.learner)
    return {key: listed.get(head, head) for key, head in first.items()}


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


def _mark_moves(db: Connection, moves: Mapping[_Identifier, int], teaching: Collection[int]) -> None:
    """Mark each identifier's days as dirty for the learner that it left, and for the one that it joined."""
    left = {row.id: row.canonical for row in moves if row.canonical}
    days = days_of(db, left)
    days |= {LearnerDay(left[day.learner], day.utc_day) for day in days}
    # Where the roster names a teacher by this identifier, all reading of both learners is affected.
    teachers = {who for row, to in moves.items() if row.id in teaching for who in (row.canonical, to) if who}
    mark_dirty(db, days | days_of(db, identifiers(db, teachers)))
    if left:
        advance(db, SharedCounter.CACHE_EPOCH)
