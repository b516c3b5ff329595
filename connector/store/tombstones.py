"""Recognises an erased learner without keeping their identifiers: only a keyed hash of each is stored."""

import hmac
import json
import secrets
from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from lector.adapters.parsed_records import Rejected
from lector.adapters.xapi import agents, learner_search
from lector.connector.store import bulk
from lector.connector.store.schema.recovery import forgotten
from lector.connector.store.shared_state import SharedValue, set_shared_value, shared_value


def add(db: Connection, identifiers: Collection[str]) -> None:
    """Needs a transaction that runs alone."""
    if not identifiers:
        return
    secret = shared_value(db, SharedValue.SECRET) or secrets.token_hex(32)
    set_shared_value(db, SharedValue.SECRET, secret)
    home_pages = _home_pages(db)
    digests = {(_digest(secret, form),) for key in identifiers for form in _forms(key, home_pages)}
    bulk.insert(db, forgotten, sorted(digests), conflict="DO NOTHING")


def erased(db: Connection, identifiers: Collection[str]) -> set[str]:
    """Those of these identifiers, or bare names, that are an erased learner's."""
    if not identifiers or not (secret := shared_value(db, SharedValue.SECRET)):
        return set()
    home_pages = _home_pages(db)
    asked = [(_digest(secret, form), key) for key in identifiers for form in _forms(key, home_pages)]
    found = set(bulk.select(db, forgotten, "digest", [(digest,) for digest, _ in asked]))
    return {key for digest, key in asked if (digest,) in found}


def of_others(db: Connection, rejected: Sequence[Rejected]) -> Sequence[Rejected]:
    """The records that are no erased learner's."""
    if not rejected or not shared_value(db, SharedValue.SECRET):
        return rejected
    named = [learner_search.named_in(reject.record) for reject in rejected]
    gone = erased(db, set().union(*named))
    return [reject for reject, names in zip(rejected, named, strict=True) if gone.isdisjoint(names)]


def _forms(key: str, home_pages: dict[str, str]) -> set[str]:
    return {key, agents.with_home_page(key, home_pages), agents.hashed(key) or key}


def _home_pages(db: Connection) -> dict[str, str]:
    return dict(json.loads(shared_value(db, SharedValue.HOME_PAGES) or "{}"))


def _digest(secret: str, text: str) -> bytes:
    return hmac.digest(secret.encode(), text.encode(errors="replace"), "sha256")[:16]
