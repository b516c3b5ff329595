"""Keeps the secrets that sign links, sessions and reading tickets."""

import secrets

from sqlalchemy import Connection, delete, update

from lector.connector.store.database import Store
from lector.connector.store.keys import stored_key
from lector.connector.store.schema.access import web_keys
from lector.connector.store.schema.people import sign_ins

_SIGNING = "signing"


def signing_secret(store: Store) -> str:
    return stored_key(store, _SIGNING, secrets.token_hex)


def ticket_secret(store: Store) -> str:
    """Return the secret of reading tickets. It is never replaced: without a session they grant nothing."""
    return stored_key(store, "tickets", secrets.token_hex)


def revoke_everything(store: Store) -> None:
    with store.write() as db:
        replace_signing_secret(db)


def replace_signing_secret(db: Connection) -> None:
    """Replace the secret, which at once ends every link and session in every process."""
    db.execute(update(web_keys).filter_by(name=_SIGNING).values(value=secrets.token_hex()))
    db.execute(delete(sign_ins))
