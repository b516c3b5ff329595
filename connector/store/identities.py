"""Which identifiers are one learner."""

import json
from collections.abc import Collection, Mapping

from sqlalchemy import Connection, delete, exists, select, update

from lector.adapters.xapi import agents
from lector.connector.store import bulk, days, surrogate_ids, tombstones
from lector.connector.store.database import Store
from lector.connector.store.schema.courses import members
from lector.connector.store.schema.events import aliases, learners
from lector.connector.store.shared_state import (
    SharedCounter,
    SharedValue,
    advance,
    set_shared_value,
    shared_value,
)

_BATCH = 5000


def save_aliases(store: Store, table: Mapping[str, str], home_pages: Mapping[str, str]) -> None:
    """Make these the aliases and equivalent home pages. Any change has every identifier linked again."""
    plain = {
        agents.with_home_page(alias, home_pages): agents.with_home_page(learner, home_pages)
        for alias, learner in table.items()
    }
    hashes = {agents.hashed(key): plain.get(key, key) for key in (*plain, *plain.values())}
    wanted = {alias: learner for alias, learner in hashes.items() if alias} | plain
    pages = json.dumps(home_pages, sort_keys=True)
    with store.read() as db:
        stored = {alias: learner for alias, learner in db.execute(select(aliases))}  # noqa: C416
        if (stored, set()) == _without_erased(db, wanted) and (
            shared_value(db, SharedValue.HOME_PAGES) or "{}"
        ) == pages:
            return
    with store.write(exclusive=True) as db:
        kept, further = _without_erased(db, wanted)
        tombstones.add(db, further)
        db.execute(delete(aliases))
        bulk.insert(db, aliases, list(kept.items()))
        set_shared_value(db, SharedValue.HOME_PAGES, pages)
        db.execute(update(learners).values(linked=False))


def canonical_keys(db: Connection, keys: Collection[str]) -> dict[str, str]:
    """Each identifier's canonical one: by home page, then the alias table, then an address for its hash."""
    home_pages = json.loads(shared_value(db, SharedValue.HOME_PAGES) or "{}")
    moved = {key: agents.with_home_page(key, home_pages) for key in keys}
    hashes = [(key,) for key in moved.values() if key.startswith("sha1 ")]
    addresses = bulk.pairs(db, learners, "hashed", hashes, columns="hashed key")
    listed = bulk.pairs(db, aliases, "alias", [(key,) for key in moved.values()], columns="alias learner")
    return {key: listed.get(at) or addresses.get(at, at) for key, at in moved.items()}


def resolve_batch(store: Store) -> bool:
    """Link a batch of identifiers to their learners, and mark what that changes. False if none waited."""
    with store.read() as db:
        if not db.scalar(select(exists().where(~learners.c.linked))):
            return False
    with store.write(exclusive=True) as db:
        columns = select(learners.c.key, learners.c.id, learners.c.canonical, learners.c.hashed)
        batch = db.execute(columns.where(~learners.c.linked).limit(_BATCH)).all()
        hashes = [(row.hashed,) for row in batch if row.hashed]
        twins = bulk.select(db, learners, "key", hashes, columns="key id canonical hashed")
        before = {key: (number, canonical, hashed) for key, number, canonical, hashed in (*batch, *twins)}
        canonical = canonical_keys(db, before)
        numbers = surrogate_ids.learner_numbers(db, set(canonical.values()))
        after = {key: numbers.get(canonical[key], before[key][0]) for key in canonical}
        bulk.upsert(
            db, learners, [(before[key][0], key, before[key][2], to, True) for key, to in after.items()]
        )
        _mark_moves(
            db, {before[key][0]: (before[key][1], to) for key, to in after.items() if to != before[key][1]}
        )
    return True


def identifiers(db: Connection, canonical: Collection[int]) -> list[tuple[int, int]]:
    """(identifier, learner) for every identifier of these learners."""
    return bulk.select(db, learners, "canonical", [(number,) for number in canonical], columns="id canonical")


def _without_erased(db: Connection, table: Mapping[str, str]) -> tuple[dict[str, str], set[str]]:
    """The aliases of other learners, and the identifiers that the table newly gives to erased ones.

    One that the store knows already stays: a slip in a file must not erase anybody.
    """
    gone = tombstones.erased(db, {*table, *table.values()})
    erased = {learner for alias, learner in table.items() if alias in gone or learner in gone}
    further = {(key,) for pair in table.items() if pair[1] in erased for key in pair if key not in gone}
    further -= set(bulk.select(db, learners, "key", further, columns="key"))
    kept = {alias: learner for alias, learner in table.items() if learner not in erased}
    return kept, {key for (key,) in further}


def _mark_moves(db: Connection, moves: Mapping[int, tuple[int | None, int]]) -> None:
    """An identifier's days change for the learner that it left, and for the one that it joined."""
    left = {number: old for number, (old, _) in moves.items() if old is not None}
    marks = [(who, day) for number, day in days.days_of(db, left) for who in (number, left[number])]
    # Where the roster names a teacher by this identifier, all reading of both learners is affected.
    roles = bulk.select(db, members, "learner", [(number,) for number in moves], columns="learner teacher")
    teachers = {who for number, teacher in roles if teacher for who in moves[number] if who is not None}
    marks += days.days_of(db, [number for number, _ in identifiers(db, teachers)])
    days.mark(db, marks)
    if left:
        advance(db, SharedCounter.CACHE_EPOCH)
