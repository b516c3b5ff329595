"""Runs the few queries that are made for every request or course, at a small part of SQLAlchemy's cost."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, Select
from sqlalchemy.dialects import sqlite

from lector.connector.store.database import is_postgres

_SQLITE = sqlite.dialect(paramstyle="named")


class _Row:
    """Gives values by name and in order, like SQLAlchemy's rows. msgspec would take a tuple for a list."""

    def __init__(self, values: dict[str, Any]) -> None:
        self.__dict__ = values

    def __iter__(self) -> Iterator[Any]:
        return iter(self.__dict__.values())


class PreparedQuery:
    """A query that is built once. Its values are `bindparam`s of numbers or text, and none is a list."""

    def __init__(self, query: Select[*tuple[Any, ...]]) -> None:
        self._query, self._sql = query, str(query.compile(dialect=_SQLITE))
        columns = {str(name): column for name, column in query.selected_columns.items()}
        self._names = list(columns)
        self._decoders = {
            name: decode
            for name, column in columns.items()
            if (decode := column.type.dialect_impl(_SQLITE).result_processor(_SQLITE, None))
        }

    def rows(self, db: Connection, **values: int | str) -> list[Any]:
        if is_postgres(db):
            return list(db.execute(self._query, values))
        cursor = db.connection.cursor()
        cursor.execute(self._sql, values)
        return list(map(self._decoded, cursor.fetchall()))

    def first(self, db: Connection, **values: int | str) -> Any:
        """Return the first row, or None."""
        return next(iter(self.rows(db, **values)), None)

    def _decoded(self, cells: Any) -> _Row:
        row = dict(zip(self._names, cells, strict=True))
        for name, decode in self._decoders.items():
            row[name] = decode(row[name])
        return _Row(row)
