"""Many rows at a time, as plain tuples.

SQLAlchemy's work for each parameter would cost more than the database's own. SQLite is quickest with a
prepared statement for each row, and PostgreSQL with one array for each column.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Table

from lector.connector.store.database import is_postgres

Row = tuple[Any, ...]


def insert(
    db: Connection, table: Table, rows: Collection[Row], *, columns: str = "", conflict: str = ""
) -> int:
    """Insert rows in the order given, with an ON CONFLICT clause if any. Returns how many were written."""
    if not rows:
        return 0
    names = columns.split() or table.columns.keys()
    head = f"INSERT INTO {table.name} ({_listed(names)})"
    tail = f" ON CONFLICT {conflict}" if conflict else ""
    if is_postgres(db):
        sql = f"{head} SELECT * FROM {_unnest(db, table, names)}{tail}"
        return db.exec_driver_sql(sql, _arrays(rows), execution_options={"preserve_rowcount": True}).rowcount
    return db.exec_driver_sql(f"{head} VALUES ({', '.join('?' * len(names))}){tail}", list(rows)).rowcount


def upsert(db: Connection, table: Table, rows: Collection[Row]) -> None:
    """Insert whole rows, replacing those with the same key."""
    keys = table.primary_key.columns.keys()
    changes = ", ".join(f'"{name}" = excluded."{name}"' for name in table.columns.keys() if name not in keys)  # noqa: SIM118
    insert(db, table, rows, conflict=f"({_listed(keys)}) DO UPDATE SET {changes}")


def select(
    db: Connection, table: Table, by: str, keys: Collection[Row], *, columns: str = "", lock: bool = False
) -> list[Row]:
    """The rows that each key picks. `by` names the columns; `time_us>=` compares instead of equating."""
    if not keys:
        return []
    listed = ", ".join(f't."{name}"' for name in columns.split() or table.columns.keys())
    if is_postgres(db):
        # OFFSET 0 keeps the planner to one index probe for each key, whatever its statistics say.
        probe = f"SELECT {listed} FROM {table.name} t WHERE {_condition(by, 'k.c{}')} OFFSET 0"
        sql = f"SELECT found.* FROM {_keys(db, table, by)}, LATERAL ({probe}{' FOR UPDATE' * lock}) found"
        return list(map(tuple, db.exec_driver_sql(sql, _arrays(keys)).fetchall()))
    cursor = db.connection.cursor()
    sql = f"SELECT {listed} FROM {table.name} t WHERE {_condition(by, '?')}"
    rows: list[Any] = []
    for key in keys:
        cursor.execute(sql, key)
        rows += cursor.fetchall()
    return rows


def pairs(db: Connection, table: Table, by: str, keys: Collection[Row], *, columns: str) -> dict[Any, Any]:
    """Like `select`, with the second of two columns by the first."""
    return dict(select(db, table, by, keys, columns=columns))


def delete(db: Connection, table: Table, by: str, keys: Collection[Row]) -> None:
    if not keys:
        return
    if is_postgres(db):
        probe = f"SELECT t.ctid FROM {table.name} t WHERE {_condition(by, 'k.c{}')} OFFSET 0"
        found = f"SELECT found.ctid FROM {_keys(db, table, by)}, LATERAL ({probe}) found"
        db.exec_driver_sql(f"DELETE FROM {table.name} WHERE ctid = ANY(ARRAY({found}))", _arrays(keys))
    else:
        db.exec_driver_sql(f"DELETE FROM {table.name} AS t WHERE {_condition(by, '?')}", list(keys))


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _condition(by: str, value: str) -> str:
    terms = []
    for position, term in enumerate(by.split()):
        name = term.rstrip("<>=")
        terms.append(f't."{name}" {term[len(name) :] or "="} {value.format(position)}')
    return " AND ".join(terms)


def _keys(db: Connection, table: Table, by: str) -> str:
    names = [term.rstrip("<>=") for term in by.split()]
    return f"{_unnest(db, table, names)} k({', '.join(f'c{position}' for position in range(len(names)))})"


def _unnest(db: Connection, table: Table, names: Sequence[str]) -> str:
    return f"unnest({', '.join(f'%b::{table.c[name].type.compile(db.dialect)}[]' for name in names)})"


def _arrays(rows: Iterable[Row]) -> Row:
    return tuple(map(list, zip(*rows, strict=True)))
