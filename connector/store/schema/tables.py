"""Every table, for migrations and for copying a store."""

import importlib
import pkgutil

from sqlalchemy import MetaData

from lector.connector.store import schema
from lector.connector.store.schema.base import metadata


def all_tables() -> MetaData:
    for module in pkgutil.iter_modules(schema.__path__):
        importlib.import_module(f"{schema.__name__}.{module.name}")
    return metadata
