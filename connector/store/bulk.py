"""Reads and writes many rows at a time, for the hot path. Other code uses SQLAlchemy as usual.

A row or key is a struct whose fields are named after columns, so the order of a table's columns never
matters. SQLAlchemy's work for each parameter would cost more than the database's own. SQLite is quickest
with many rows in one statement, and PostgreSQL with COPY or else with an array for each column.
"""

from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, starmap
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.json import encode
from msgspec.structs import astuple
from sqlalchemy import Column, ColumnElement, Connection, Dialect, Integer, Table, literal_column

from lector.connector.store.database import is_postgres

_Row = TypeVar("_Row", bound=Struct)
_Key = TypeVar("_Key", bound=Struct)
_Tuples = Sequence[tuple[Any, ...]]
_Sql = ColumnElement[Any]
_ROWS_PER_STATEMENT = 50
_FEWEST_TO_COPY = 50
# A COPY that meets an existing row leaves an error in the server's log, so only a backlog is worth trying.
_FEWEST_TO_TRY = 2000


def insert(db: Connection, table: Table, rows: Collection[Struct], *, skip_existing: bool = False) -> int:
    """Insert rows in the order given, and return how many were written."""
    return _insert(db, table, _fields(rows), _tuples(rows), " ON CONFLICT DO NOTHING" * skip_existing)


def insert_mostly_new(db: Connection, table: Table, rows: Collection[Struct]) -> int:
    """Do as `insert` with `skip_existing`, but faster if no row exists and slower if one does."""
    if is_postgres(db) and len(rows) >= _FEWEST_TO_TRY:
        with suppress(db.dialect.loaded_dbapi.IntegrityError), db.begin_nested():
            return insert(db, table, rows)
    return insert(db, table, rows, skip_existing=True)


def upsert(
    db: Connection,
    table: Table,
    rows: Collection[Struct],
    *,
    key: Sequence[_Sql] = (),
    changes: Mapping[Column[Any], _Sql] | None = None,
    where: _Sql | None = None,
) -> None:
    """Insert rows in the order given. A row with the same `key`, by default the primary key, is replaced.

    With `changes`, only those columns are set, and with `where`, only in rows that meet it.
    """
    _insert(db, table, _fields(rows), _tuples(rows), _on_conflict(table, _fields(rows), key, changes, where))


def excluded(column: _Sql) -> _Sql:
    """Refer, in an upsert's `changes` or `where`, to the value that was to be inserted."""
    return literal_column(f'excluded."{column.name}"')


def save(
    db: Connection, table: Table, rows: Mapping[_Key, Struct], stored: Container[_Key] | None = None
) -> None:
    """Upsert rows that are given as values by primary key.

    It is faster with `stored`, which must have each of these keys that the table has.
    """
    names = (*_fields(rows), *_fields(rows.values()))
    new: list[tuple[Any, ...]] = []
    others: list[tuple[Any, ...]] = []
    for key, values in rows.items():
        (others if stored is None or key in stored else new).append(astuple(key) + astuple(values))
    _insert(db, table, names, new, "")
    _insert(db, table, names, others, _on_conflict(table, names))


def load(
    db: Connection, table: Table, by: Collection[Struct], key: type[_Key], values: type[_Row]
) -> dict[_Key, _Row]:
    """Return the rows that equal one of `by` in its fields, as values by primary key."""
    width, names = len(key.__struct_fields__), (*key.__struct_fields__, *values.__struct_fields__)
    rows = _select(db, table, _terms(_fields(by)), _tuples(by), names)
    return {key(*row[:width]): values(*row[width:]) for row in rows}


def select(
    db: Connection,
    table: Table,
    by: Collection[Struct],
    into: type[_Row],
    *,
    span: _Sql | None = None,
    where: _Sql | None = None,
    limit: int | None = None,
) -> list[_Row]:
    """Return the rows that equal one of `by` in its fields, and that meet `where`.

    With `span`, the last two fields of `by` are the start and the exclusive end of a range of that column.
    With `limit`, each of `by` gives at most so many rows, which are the first of its range if it has one.
    """
    terms = _terms(_fields(by))
    if span is not None:
        terms[-2:] = [(span.name, ">="), (span.name, "<")]
    extra = "" if where is None else f" AND {_compiled(where)}"
    if limit:
        extra += ("" if span is None else f' ORDER BY "{span.name}"') + f" LIMIT {limit}"
    return list(starmap(into, _select(db, table, terms, _tuples(by), into.__struct_fields__, extra)))


def select_by(
    db: Connection, column: Column[Any], values: Iterable[object], into: type[_Row], *, lock: bool = False
) -> list[_Row]:
    """Return the rows that have one of these values in a column, locking them in that order if asked."""
    terms, keys = _terms([column.name]), list(zip(values))
    return list(starmap(into, _select(db, column.table, terms, keys, into.__struct_fields__, lock=lock)))


def lookup(db: Connection, column: Column[Any], values: Iterable[object], wanted: _Sql) -> dict[Any, Any]:
    """Map each of these values that a unique column holds to its row's value in the column `wanted`."""
    terms, names = ((column.name, "="),), (column.name, wanted.name)
    return dict(_select(db, column.table, terms, list(zip(values)), names))


def delete(db: Connection, table: Table, by: Collection[Struct]) -> None:
    """Delete the rows that equal one of `by` in its fields."""
    terms, keys = _terms(_fields(by)), _tuples(by)
    if keys and is_postgres(db):
        found = _probes(db, table, terms, "ctid")
        db.exec_driver_sql(
            f"DELETE FROM {table.name} WHERE ctid = ANY(ARRAY({found}))", _arrays(table, _fields(by), keys)
        )
    elif keys:
        db.exec_driver_sql(f"DELETE FROM {table.name} WHERE {_condition(table, terms, '?')}", keys)


def _insert(db: Connection, table: Table, names: Sequence[str], rows: _Tuples, conflict: str) -> int:
    if not rows:
        return 0
    into = f"{table.name} ({_listed(names)})"
    if is_postgres(db) and not conflict and len(rows) >= _FEWEST_TO_COPY:
        return _copy(db, into, [table.c[name] for name in names], rows)
    if is_postgres(db):
        sql = f"INSERT INTO {into} SELECT * FROM {_unnest(db, table, names)}{conflict}"
        arrays = _arrays(table, names, rows)
        return db.exec_driver_sql(sql, arrays, execution_options={"preserve_rowcount": True}).rowcount
    cursor, one, written = db.connection.cursor(), f"({', '.join('?' * len(names))})", 0
    whole = len(rows) - len(rows) % _ROWS_PER_STATEMENT
    for size, some in ((_ROWS_PER_STATEMENT, rows[:whole]), (1, rows[whole:])):
        if some:
            values = zip(*[chain.from_iterable(some)] * (size * len(names)), strict=True)
            # OR FAIL saves SQLite a journal for each statement. An error rolls back the whole transaction.
            sql = f"INSERT OR FAIL INTO {into} VALUES {', '.join([one] * size)}{conflict}"
            cursor.executemany(sql, list(values))
            written += cursor.rowcount
    return written


def _copy(db: Connection, into: str, columns: Sequence[Column[Any]], rows: _Tuples) -> int:
    with db.connection.cursor().copy(f"COPY {into} FROM STDIN (FORMAT BINARY)") as copy:
        copy.set_types([_type_name(column, db.dialect) for column in columns])
        for row in rows:
            copy.write_row(row)
    return len(rows)


def _on_conflict(
    table: Table,
    names: Sequence[str],
    key: Sequence[_Sql] = (),
    changes: Mapping[Column[Any], _Sql] | None = None,
    where: _Sql | None = None,
) -> str:
    keys = [column.name for column in key or table.primary_key]
    values = {column.name: _compiled(value) for column, value in (changes or {}).items()}
    values = values or {name: f'excluded."{name}"' for name in names if name not in keys}
    settings = ", ".join(f'"{name}" = {value}' for name, value in values.items())
    condition = "" if where is None else f" WHERE {_compiled(where)}"
    return f" ON CONFLICT ({_listed(keys)}) DO UPDATE SET {settings}{condition}"


def _select(
    db: Connection,
    table: Table,
    terms: Sequence[tuple[str, str]],
    keys: _Tuples,
    names: Sequence[str],
    extra: str = "",
    lock: bool = False,
) -> list[Any]:
    if not keys:
        return []
    if is_postgres(db):
        sql = _probes(db, table, terms, _qualified(table, names), extra + " FOR UPDATE" * lock)
        return list(db.exec_driver_sql(sql, _arrays(table, [name for name, _ in terms], keys)).fetchall())
    cursor, rows = db.connection.cursor(), list[Any]()
    sql = _sqlite_select(table, tuple(terms), tuple(names)) + extra
    for key in keys:
        cursor.execute(sql, key)
        rows += cursor.fetchall()
    return rows


@lru_cache(maxsize=256)
def _sqlite_select(table: Table, terms: tuple[tuple[str, str], ...], names: tuple[str, ...]) -> str:
    return f"SELECT {_qualified(table, names)} FROM {table.name} WHERE {_condition(table, terms, '?')}"


def _qualified(table: Table, names: Iterable[str]) -> str:
    return ", ".join(f'{table.name}."{name}"' for name in names)


def _probes(db: Connection, table: Table, terms: Sequence[tuple[str, str]], what: str, tail: str = "") -> str:
    """Build a query with one index probe for each key. OFFSET 0 keeps PostgreSQL's planner to that."""
    keys = f"{_unnest(db, table, [name for name, _ in terms])} k({_listed(map(str, range(len(terms))))})"
    condition = _condition(table, terms, 'k."{}"')
    probe = f"SELECT {what} FROM {table.name} WHERE {condition}{tail} OFFSET 0"
    return f"SELECT found.* FROM {keys}, LATERAL ({probe}) found"


def _fields(rows: Iterable[Struct]) -> tuple[str, ...]:
    return next((row.__struct_fields__ for row in rows), ())


def _tuples(rows: Iterable[Struct]) -> _Tuples:
    return list(map(astuple, rows))


def _terms(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, "=") for name in names]


def _condition(table: Table, terms: Iterable[tuple[str, str]], value: str) -> str:
    return " AND ".join(f'{table.name}."{c}" {sign} {value.format(n)}' for n, (c, sign) in enumerate(terms))


@lru_cache(maxsize=64)
def _compiled(expression: _Sql) -> str:
    return str(expression.compile(compile_kwargs={"literal_binds": True}))


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _unnest(db: Connection, table: Table, names: Iterable[str]) -> str:
    arrays = (
        f"{'%t' if _is_number(column) else '%b'}::{_type_name(column, db.dialect)}[]"
        for column in map(table.c.__getitem__, names)
    )
    return f"unnest({', '.join(arrays)})"


def _arrays(table: Table, names: Iterable[str], rows: _Tuples) -> tuple[str | list[Any], ...]:
    """Return each column's values. Numbers go as an array's text, which msgspec writes far faster."""
    return tuple(
        f"{{{encode(values)[1:-1].decode()}}}" if _is_number(table.c[name]) else list(values)
        for name, values in zip(names, zip(*rows, strict=True), strict=True)
    )


def _is_number(column: Column[Any]) -> bool:
    return isinstance(column.type, Integer)


@lru_cache(maxsize=1024)
def _type_name(column: Column[Any], dialect: Dialect) -> str:
    return column.type.compile(dialect).lower().replace("float", "float8")
