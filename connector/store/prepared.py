"""Runs the few queries that every request makes, at a small part of SQLAlchemy's cost."""

from collections import namedtuple
from typing import Any

from sqlalchemy import Connection, Select
from sqlalchemy.dialects import sqlite

from lector.connector.store.database import is_postgres

_SQLITE = sqlite.dialect(paramstyle="named")


class PreparedQuery:
    """A query that is built once. Its values are `bindparam`s of numbers or text, and none is a list."""

    def __init__(self, query: Select[*tuple[Any, ...]]) -> None:
        self._query, self._sql = query, str(query.compile(dialect=_SQLITE))
        self._row: Any = namedtuple("Row", query.selected_columns.keys())  # type: ignore[misc]
        types = (column.type.dialect_impl(_SQLITE) for column in query.selected_columns)
        self._decoders = [kind.result_processor(_SQLITE, None) for kind in types]

    def rows(self, db: Connection, **values: int | str) -> list[Any]:
        """Return named tuples, which hold what SQLAlchemy's rows would."""
        if is_postgres(db):
            return list(db.execute(self._query, values))
        cursor = db.connection.cursor()
        cursor.execute(self._sql, values)
        return [
            self._row._make(
                decode(cell) if decode else cell for decode, cell in zip(self._decoders, row, strict=True)
            )
            for row in cursor.fetchall()
        ]

    def first(self, db: Connection, **values: int | str) -> Any:
        """Return the first row, or None."""
        return next(iter(self.rows(db, **values)), None)
