"""Finds a learner's rows in every table that has an integer column `learner`, whenever it was added."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, Integer, Table

from lector.connector.store.database import is_postgres
from lector.connector.store.distinct import distinct_values
from lector.connector.store.schema.base import all_tables

INDEX_PREFIX = "forget_"


def learner_tables() -> list[Table]:
    tables = all_tables().sorted_tables
    return [table for table in tables if "learner" in table.c and isinstance(table.c.learner.type, Integer)]


def index_learner_columns(db: Connection) -> None:
    """Add an index to each such table in which PostgreSQL could not otherwise find one learner.

    SQLite gets none: an erasure rewrites its whole file anyway, and every index slows its writes.
    """
    for table in learner_tables() if is_postgres(db) else ():
        keys = [table.primary_key.columns, *(index.columns for index in table.indexes)]
        first = {next(iter(columns.keys()), None) for columns in keys}
        if "learner" not in first and not _by_day(table):
            db.exec_driver_sql(
                f"CREATE INDEX IF NOT EXISTS {INDEX_PREFIX}{table.name} ON {table.name} (learner)"
            )


def of_learners(db: Connection, table: Table, numbers: Collection[int]) -> ColumnElement[bool]:
    """Return the condition for these identifiers' rows, in a form that an index can serve."""
    theirs = table.c.learner.in_(numbers)
    return theirs & table.c.utc_day.in_(distinct_values(db, table.c.utc_day)) if _by_day(table) else theirs


def _by_day(table: Table) -> bool:
    """Such a table gets a row for each event, so one probe for each day is cheaper than another index."""
    return table.primary_key.columns.keys()[:2] == ["utc_day", "learner"]
