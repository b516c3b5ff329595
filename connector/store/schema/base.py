"""Helpers for declaring tables, the list of all tables, and the single values that all workers share."""

import importlib
import pkgutil
from typing import Any

from sqlalchemy import BigInteger, Column, Integer, MetaData, Table, Text
from sqlalchemy.schema import SchemaItem
from sqlalchemy.types import TypeEngine

from lector.connector.store import schema

metadata = MetaData()

# SQLite numbers rows by itself only in a column declared as INTEGER, which has 64 bits there.
_SERIAL = BigInteger().with_variant(Integer, "sqlite")


def serial() -> Column[int]:
    return Column("id", _SERIAL, primary_key=True)


def key(name: str, kind: type[TypeEngine[Any]] = BigInteger) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def required(name: str, kind: type[TypeEngine[Any]] = BigInteger) -> Column[Any]:
    return Column(name, kind, nullable=False)


def optional(name: str, kind: type[TypeEngine[Any]] = BigInteger) -> Column[Any]:
    return Column(name, kind)


def numbered(name: str, *items: SchemaItem) -> Table:
    """Declare a table whose rows get an `id` that is never used again."""
    return Table(name, metadata, serial(), *items, sqlite_autoincrement=True)


def keyed(name: str, *items: SchemaItem) -> Table:
    """Declare a table that SQLite keeps in the order of its key."""
    return Table(name, metadata, *items, sqlite_with_rowid=False)


def all_tables() -> MetaData:
    for module in pkgutil.iter_modules(schema.__path__):
        importlib.import_module(f"{schema.__name__}.{module.name}")
    return metadata


counters = keyed("counters", key("name", Text), required("value"))

facts = keyed("facts", key("name", Text), required("value", Text))
