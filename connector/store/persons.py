"""Tells which identifiers are one person's, also before they have been resolved."""

from collections.abc import Collection

from sqlalchemy import Connection

from lector.connector.store import bulk, surrogate_ids
from lector.connector.store.identities import canonical_keys, identifiers
from lector.connector.store.schema.events import learners


def persons(db: Connection, numbers: Collection[int]) -> dict[int, str]:
    """Map identifiers' numbers to their canonical identifiers. An erased learner's are left out."""
    keys = surrogate_ids.learner_keys(db, numbers)
    canonical = canonical_keys(db, set(keys.values()))
    return {number: canonical[key] for number, key in keys.items()}


def same_person(db: Connection, number: int) -> set[int]:
    """Return the numbers of all of a person's identifiers. 0 is nobody's, so it has none."""
    if not number:
        return set()
    canonical = bulk.lookup(db, learners.c.key, persons(db, [number]).values(), learners.c.id).values()
    return {number, *canonical, *identifiers(db, canonical)}
