"""Keeps the keys that all processes of a store share. Each is made when it is first needed."""

import secrets
from collections.abc import Callable

from sqlalchemy import Connection, delete, select, update

from lector.connector.store.database import Store, insert_if_absent
from lector.connector.store.schema.access import web_keys
from lector.connector.store.schema.people import sign_ins

_SIGNING = "signing"


def stored_key(store: Store, name: str, make: Callable[[], str]) -> str:
    query = select(web_keys.c.value).filter_by(name=name)
    with store.read() as db:
        if key := db.scalar(query):
            return str(key)
    made = make()
    with store.write() as db:
        insert_if_absent(db, web_keys, name=name, value=made)
        return str(db.scalar(query))


def signing_secret(store: Store) -> str:
    return stored_key(store, _SIGNING, secrets.token_hex)


def revoke_everything(store: Store) -> None:
    with store.write() as db:
        replace_signing_secret(db)


def replace_signing_secret(db: Connection) -> None:
    """Replace the secret, which at once ends every link and session in every process."""
    db.execute(update(web_keys).filter_by(name=_SIGNING).values(value=secrets.token_hex()))
    db.execute(delete(sign_ins))
