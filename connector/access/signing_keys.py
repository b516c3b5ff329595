"""Keeps the secrets that sign links, sessions and reading tickets."""

import secrets
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, delete, update

from lector.connector.store.database import Store
from lector.connector.store.keys import stored_key
from lector.connector.store.schema.access import web_keys
from lector.connector.store.schema.people import sign_ins

_SIGNING = "signing"
_ticket_secrets: WeakKeyDictionary[Store, str] = WeakKeyDictionary()


def signing_secret(store: Store) -> str:
    return stored_key(store, _SIGNING, secrets.token_hex)


def ticket_secret(store: Store) -> str:
    """Return the secret of reading tickets. It is never replaced: without a session they grant nothing."""
    if store not in _ticket_secrets:
        _ticket_secrets[store] = stored_key(store, "tickets", secrets.token_hex)
    return _ticket_secrets[store]


def revoke_everything(store: Store) -> None:
    with store.write() as db:
        replace_signing_secret(db)


def replace_signing_secret(db: Connection) -> None:
    """Replace the secret, which at once ends every link and session in every process."""
    db.execute(update(web_keys).filter_by(name=_SIGNING).values(value=secrets.token_hex()))
    db.execute(delete(sign_ins))
