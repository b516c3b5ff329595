"""Keeps the keys that all processes of a store share. Each is made when it is first needed."""

from collections.abc import Callable

from sqlalchemy import Connection, select

from lector.connector.store import bulk
from lector.connector.store.database import Store, insert_if_absent
from lector.connector.store.schema.access import web_keys


def stored_key(store: Store, name: str, make: Callable[[], str]) -> str:
    with store.read() as db:
        if key := _find(db, name).get(name):
            return key
    made = make()
    with store.write() as db:
        insert_if_absent(db, web_keys, name=name, value=made)
        return _find(db, name)[name]


def has_keys(db: Connection) -> bool:
    """Say whether a link was ever made, or a page served, from this store."""
    return db.scalar(select(web_keys.c.name).limit(1)) is not None


def _find(db: Connection, name: str) -> dict[str, str]:
    return bulk.lookup(db, web_keys.c.name, [name], web_keys.c.value)
