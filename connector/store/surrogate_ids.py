"""Learner identifiers and materials get numbers, which the large tables hold in their place."""

from collections.abc import Collection
from hashlib import blake2b

import msgspec
from sqlalchemy import Connection

from lector.adapters.xapi import agents
from lector.connector.store import bulk, tombstones
from lector.connector.store.schema.events import learners, materials
from lector.scoring.reading.events import Material
from lector.scoring.reading.matching import material_name


def digest(value: object) -> bytes:
    return blake2b(msgspec.msgpack.encode(value), digest_size=16).digest()


def learner_numbers(db: Connection, keys: Collection[str]) -> dict[str, int]:
    """Numbers for these identifiers, made where they are new. An erased learner gets none."""
    known = bulk.pairs(db, learners, "key", [(key,) for key in keys], columns="key id")
    unknown = {key for key in keys if key not in known}
    new = sorted(unknown - tombstones.erased(db, unknown))
    rows = [(key, agents.hashed(key), False) for key in new]
    bulk.insert(db, learners, rows, columns="key hashed linked", conflict="DO NOTHING")
    return known | bulk.pairs(db, learners, "key", [(key,) for key in new], columns="key id")


def learner_keys(db: Connection, numbers: Collection[int]) -> dict[int, str]:
    return bulk.pairs(db, learners, "id", [(number,) for number in numbers], columns="id key")


def material_numbers(db: Connection, wanted: Collection[Material]) -> dict[Material, int]:
    """Numbers for these materials, made where they are new."""
    by_digest = {digest(msgspec.structs.astuple(material)): material for material in wanted}
    known = bulk.pairs(db, materials, "digest", [(key,) for key in by_digest], columns="digest id")
    new = sorted(key for key in by_digest if key not in known)
    rows = [(key, *msgspec.structs.astuple(by_digest[key]), material_name(by_digest[key].id)) for key in new]
    bulk.insert(db, materials, rows, columns=f"digest {_FIELDS} name", conflict="DO NOTHING")
    known.update(bulk.select(db, materials, "digest", [(key,) for key in new], columns="digest id"))
    return {material: known[key] for key, material in by_digest.items()}


def materials_by_number(db: Connection, numbers: Collection[int]) -> dict[int, Material]:
    rows = bulk.select(db, materials, "id", [(number,) for number in numbers], columns=f"id {_FIELDS}")
    return {
        number: Material(iri, course, revision, bool(closes), bool(pages_by_id))
        for number, iri, course, revision, closes, pages_by_id in rows
    }


_FIELDS = "iri course revision closes pages_by_id"
