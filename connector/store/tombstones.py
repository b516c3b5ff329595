"""Recognises an erased learner without keeping their identifiers: only a keyed hash of each is stored."""

import hmac
import json
import secrets
from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from lector.adapters.parsed_records import Rejected
from lector.adapters.xapi import agents, learner_search
from lector.connector.store import bulk
from lector.connector.store.database import insert_if_absent
from lector.connector.store.schema.base import facts
from lector.connector.store.schema.recovery import forgotten
from lector.connector.store.shared_state import SharedValue, shared_value


def add(db: Connection, identifiers: Collection[str]) -> None:
    """Record that these identifiers are an erased learner's."""
    if not identifiers:
        return
    insert_if_absent(db, facts, name=SharedValue.SECRET.value, value=secrets.token_hex(32))
    secret = shared_value(db, SharedValue.SECRET)
    assert secret
    home_pages = same_home_pages(db)
    for digest in sorted({_digest(secret, form) for key in identifiers for form in _forms(key, home_pages)}):
        insert_if_absent(db, forgotten, digest=digest)


def erased(db: Connection, identifiers: Collection[str]) -> set[str]:
    """Return those of these identifiers, or bare names, that belong to an erased learner."""
    if not identifiers or not (secret := shared_value(db, SharedValue.SECRET)):
        return set()
    home_pages = same_home_pages(db)
    asked = [(_digest(secret, form), key) for key in identifiers for form in _forms(key, home_pages)]
    found = bulk.lookup(db, forgotten.c.digest, [digest for digest, _ in asked], forgotten.c.digest)
    return {key for digest, key in asked if digest in found}


def without_erased(db: Connection, rejected: Sequence[Rejected]) -> Sequence[Rejected]:
    """Drop the rejected records that name an erased learner."""
    if not rejected or not shared_value(db, SharedValue.SECRET):
        return rejected
    named = [learner_search.named_in(reject.record) for reject in rejected]
    gone = erased(db, set().union(*named))
    return [reject for reject, names in zip(rejected, named, strict=True) if gone.isdisjoint(names)]


def _forms(key: str, home_pages: dict[str, str]) -> set[str]:
    """Return an identifier under every home page that is the same as its own, and as a hash."""
    moved = agents.with_home_page(key, home_pages)
    site = agents.home_page(moved)
    former = (agents.with_home_page(moved, {new: old}) for old, new in home_pages.items() if new == site)
    return {key, moved, *former, agents.hashed(key) or key}


def same_home_pages(db: Connection) -> dict[str, str]:
    return dict(json.loads(shared_value(db, SharedValue.HOME_PAGES) or "{}"))


def _digest(secret: str, text: str) -> bytes:
    return hmac.digest(secret.encode(), text.encode(errors="replace"), "sha256")[:16]
