"""Copies a SQLite store into PostgreSQL."""

from typing import Any

import psycopg
from sqlalchemy import Connection, Table, exists, func, select

from lector.connector.store.database import Store, StoreError
from lector.connector.store.locks import job_lock
from lector.connector.store.schema.base import all_tables
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.progress import Progress

_ROWS = 2000


def copy_store(source: Store, target: Store, progress: Progress) -> int:
    """Copy every table, or none, while nobody writes to either store. Returns the number of rows."""
    tables = all_tables().sorted_tables
    with job_lock(source, "service") as idle:
        if not idle:
            raise LectorError(f"`lector run` is using {source}; stop it first")
        with source.write() as old, target.write(exclusive=True) as new:
            if any(new.scalar(select(exists(table.select()))) for table in tables):
                raise UsageError(f"{target} holds a store already; give an empty database")
            rows = 0
            for done, table in enumerate(tables):
                progress("Tables", done, len(tables))
                try:
                    rows += _copy(old, new, table)
                except psycopg.Error as error:
                    message = str(error).partition("\n")[0]
                    raise StoreError(f"{target} did not take the table {table.name}: {message}") from None
            # A number that was given out is never used again, even if its row is gone.
            for name, last in old.exec_driver_sql("SELECT name, seq FROM sqlite_sequence WHERE seq > 0"):
                new.execute(select(func.setval(f"{name}_id_seq", last)))
            new.exec_driver_sql(f"ANALYZE {', '.join(table.name for table in tables)}")
    return rows


def _copy(old: Connection, new: Connection, table: Table) -> int:
    """Copy one table. COPY's text format takes SQLite's own values: JSON as text, and flags as numbers."""
    columns = ", ".join(f'"{column.name}"' for column in table.columns)
    cursor: Any = new.connection.cursor()
    with cursor.copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy:
        for rows in old.exec_driver_sql(f"SELECT {columns} FROM {table.name}").partitions(_ROWS):
            for row in rows:
                copy.write_row(tuple(row))
    return int(cursor.rowcount)
