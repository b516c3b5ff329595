"""Keeps each statement once. Whatever the order of arrival, the same rows remain."""

from collections.abc import Collection, Sequence
from operator import itemgetter

import msgspec
from sqlalchemy import Connection

from lector.connector.store import bulk
from lector.connector.store.bulk import Row
from lector.connector.store.database import is_postgres, now_us
from lector.connector.store.schema.events import events
from lector.connector.store.surrogate_ids import learner_keys, materials_by_number
from lector.scoring.reading.events import DAY, OTHER

_DAY, _LEARNER, _TIME, _ID, _OPERATION, _MATERIAL, _VOIDED = 0, 1, 2, 3, 4, 5, 9
_NOBODY = 0


def record(db: Connection, rows: list[Row], voids: Collection[bytes]) -> set[tuple[int, int]]:
    """Store rows of `events` and the voids. Returns the (learner, UTC day) pairs that may have changed."""
    now = now_us(db)
    # A void writes its target's row, so that the unique id settles a race between the two.
    rows = rows + [(now // DAY, _NOBODY, now, target, OTHER, None, None, None, None, 1) for target in voids]
    # PostgreSQL's workers must take ids in one order. SQLite has one writer, and gains from the table's.
    rows.sort(key=itemgetter(_ID) if is_postgres(db) else itemgetter(_DAY, _LEARNER))
    changed = {(row[_LEARNER], row[_DAY]) for row in rows}
    if bulk.insert(db, events, rows, conflict="DO NOTHING") < len(rows):
        changed |= _settle(db, rows)
    return {day for day in changed if day[0] != _NOBODY}


def _settle(db: Connection, rows: Sequence[Row]) -> set[tuple[int, int]]:
    """Some ids were there already: a void stands, and else the earlier time."""
    stored = _stored(db, {row[_ID] for row in rows})
    contested = [row for row in rows if row != stored.get(row[_ID]) and row[_ID] in stored]
    stored = _stored(db, {row[_ID] for row in contested}, lock=True)
    rivals = [*stored.values(), *contested]
    learners = learner_keys(db, {row[_LEARNER] for row in rivals})
    materials = materials_by_number(db, {row[_MATERIAL] for row in rivals} - {None})

    def rank(row: Row) -> tuple[int, bytes]:
        """Equal times are settled by content, never by the numbers that arrival gave out."""
        named = (learners.get(row[_LEARNER]), materials.get(row[_MATERIAL]), row[_OPERATION], row[6:9])
        return row[_TIME], msgspec.json.encode(named)

    winners = dict(stored)
    for row in contested:
        standing = winners.get(row[_ID], row)
        if row[_VOIDED]:
            winners[row[_ID]] = (*standing[:_VOIDED], 1)
        elif not standing[_VOIDED] and rank(row) < rank(standing):
            winners[row[_ID]] = row
    replaced = [row for key, row in winners.items() if row != stored.get(key)]
    changes = ", ".join(f"{name} = excluded.{name}" for name in events.columns.keys())  # noqa: SIM118
    bulk.insert(db, events, replaced, conflict=f"(id) DO UPDATE SET {changes}")
    return {(row[_LEARNER], row[_DAY]) for new in replaced for row in (new, stored.get(new[_ID], new))}


def _stored(db: Connection, ids: set[bytes], *, lock: bool = False) -> dict[bytes, Row]:
    keys = [(key,) for key in sorted(ids)]
    return {row[_ID]: row for row in bulk.select(db, events, "id", keys, lock=lock)}
