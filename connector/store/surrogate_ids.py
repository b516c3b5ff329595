"""Gives identifiers and materials the numbers that the large tables hold in their place."""

from collections.abc import Collection, Iterable
from hashlib import blake2b
from typing import TypeVar

import msgspec
from sqlalchemy import Connection, Table

from lector.adapters.xapi import agents
from lector.connector.store import bulk, tombstones
from lector.connector.store.database import insert_into
from lector.connector.store.rows import Row
from lector.connector.store.schema.events import learners, materials
from lector.scoring.reading.events import READ, READ_AS_TURN, Event, Material
from lector.scoring.reading.matching import material_name

_Content = TypeVar("_Content", bound=Row)


class _NewIdentifier(Row, frozen=True):
    key: str
    hashed: str | None
    linked: bool = False


class _Known(Row, frozen=True):
    id: int
    key: str
    erasing: bool | None


class _MaterialFields(Row, frozen=True):
    iri: str
    course: str
    revision: str
    closes: bool
    pages_by_id: bool


class _NewMaterial(_MaterialFields, frozen=True):
    digest: bytes
    name: str


class _StoredMaterial(_MaterialFields, frozen=True):
    id: int


def digest(value: object) -> bytes:
    """Hash a value. Digests are stored, and depend on the names and order of a struct's fields."""
    return blake2b(msgspec.msgpack.encode(value), digest_size=16).digest()


def short_digest(value: object) -> int:
    """Hash a value to a number that fits a column."""
    return int.from_bytes(blake2b(msgspec.msgpack.encode(value), digest_size=8).digest(), signed=True)


def numbers_by_digest(db: Connection, table: Table, rows: Iterable[_Content]) -> dict[_Content, int]:
    """Return the numbers of these rows in a table that has a `digest` of each, adding rows as needed."""
    by_digest = {digest(row): row for row in set(rows)}
    known = bulk.lookup(db, table.c.digest, by_digest, table.c.id)
    if new := sorted(by_digest.keys() - known):
        values = [{"digest": key, **msgspec.structs.asdict(by_digest[key])} for key in new]
        db.execute(insert_into(db, table).on_conflict_do_nothing(), values)
        known |= bulk.lookup(db, table.c.digest, new, table.c.id)
    return {row: known[key] for key, row in by_digest.items()}


def event_id(event: Event) -> bytes:
    """Return the id of an event's statement, or else a digest of the event, however its learner is spelt.

    The digest is the one that earlier releases gave, so that a replay meets their row and adds no other.
    """
    if event.id:
        return event.id
    fields = msgspec.structs.asdict(event)
    del fields["spelling"]
    return digest(fields | {"operation": READ_AS_TURN} if event.operation == READ else fields)


def learner_numbers(db: Connection, keys: Collection[str]) -> dict[str, int]:
    """Return the numbers of these identifiers, making new ones as needed. An erased learner gets none."""
    known = {row.key: row.id for row in bulk.select_by(db, learners.c.key, keys, _Known) if not row.erasing}
    unknown = {key for key in keys if key not in known}
    new = sorted(unknown - tombstones.erased(db, unknown))
    bulk.insert(db, learners, [_NewIdentifier(key, agents.hashed(key)) for key in new], skip_existing=True)
    return known | bulk.lookup(db, learners.c.key, new, learners.c.id)


def learner_keys(db: Connection, numbers: Collection[int]) -> dict[int, str]:
    return bulk.lookup(db, learners.c.id, numbers, learners.c.key)


def material_numbers(db: Connection, wanted: Collection[Material]) -> dict[Material, int]:
    """Return the numbers of these materials, making new ones as needed."""
    by_digest = {digest(msgspec.structs.astuple(material)): material for material in wanted}
    known = bulk.lookup(db, materials.c.digest, by_digest, materials.c.id)
    new = {key: by_digest[key] for key in sorted(by_digest.keys() - known)}
    rows = [
        _NewMaterial(
            one.id, one.course, one.revision, one.closes, one.pages_by_id, key, material_name(one.id)
        )
        for key, one in new.items()
    ]
    bulk.insert(db, materials, rows, skip_existing=True)
    known |= bulk.lookup(db, materials.c.digest, new, materials.c.id)
    return {material: known[key] for key, material in by_digest.items()}


def materials_by_number(db: Connection, numbers: Collection[int]) -> dict[int, Material]:
    return {
        row.id: Material(row.iri, row.course, row.revision, bool(row.closes), bool(row.pages_by_id))
        for row in bulk.select_by(db, materials.c.id, numbers, _StoredMaterial)
    }
