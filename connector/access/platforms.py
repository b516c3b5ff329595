"""Registers and removes LTI platforms. A registration needs a one-time secret from the administrator."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import Connection, delete, insert, update

from lector.adapters.lti.fetch import PlatformError
from lector.adapters.lti.platform import Platform
from lector.adapters.lti.registration import fetch_configuration, register_tool
from lector.connector.access.errors import AccessDenied
from lector.connector.config.settings import Settings
from lector.connector.store.database import Store, now_us
from lector.connector.store.platforms import PLATFORM_FIELDS, all_platforms, with_learner_name
from lector.connector.store.schema.platforms import frame_origins, platforms, registration_secrets
from lector.scoring.errors import UsageError
from lector.scoring.reading.events import SECOND

# Longer than a registration's two requests may take. A process that is killed frees the secret after this.
_BUSY_US = 120 * SECOND


def registration_address(store: Store, settings: Settings, hours: float) -> str:
    """Make the address to paste into a platform. The store keeps only its secret's hash."""
    secret = secrets.token_urlsafe(24)
    with store.write() as db:
        db.execute(delete(registration_secrets).where(registration_secrets.c.expires_us < now_us(db)))
        expires_us = now_us(db) + round(hours * 3600 * SECOND)
        row = {"digest": _digest(secret), "expires_us": expires_us, "busy_until_us": 0}
        db.execute(insert(registration_secrets).values(row))
    return f"{settings.web.address}/lti/register?secret={secret}"


def register(store: Store, settings: Settings, secret: str, configuration_url: str, token: str) -> Platform:
    """Register the tool on a platform, and spend the secret if that succeeds. Raises AccessDenied."""
    try:
        with _holding(store, _digest(secret)):
            configuration = fetch_configuration(configuration_url, token)
            platform = with_learner_name(configuration.platform, settings)
            with store.read() as db:
                _refuse_takeover(platform, all_platforms(db, settings, with_removed=True))
            client_id, deployments = register_tool(
                configuration, token, settings.web.address, with_email=platform.learner_name == "email"
            )
            with store.write(exclusive=True) as db:
                if not db.execute(delete(registration_secrets).filter_by(digest=_digest(secret))).rowcount:
                    raise AccessDenied("bad_secret")
                return _save(db, settings, replace(platform, client_id=client_id, deployment_ids=deployments))
    except PlatformError as error:
        raise AccessDenied("not_registered", str(error)) from None


def remove_platform(store: Store, number: int) -> None:
    """Refuse a registered platform's launches from now on. Its courses' data stays. Raises UsageError."""
    if number == 0:
        raise UsageError("platform 0 is the one in the settings; delete it from `[lti]` there")
    with store.write() as db:
        if not db.execute(
            update(platforms).filter_by(id=number, removed=False).values(removed=True)
        ).rowcount:
            raise UsageError(f"there is no platform {number}; `lector lti list` shows their numbers")
        db.execute(delete(frame_origins).filter_by(platform=number))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@contextmanager
def _holding(store: Store, digest: str) -> Iterator[None]:
    """Keep every other registration from using this secret meanwhile."""
    change, row = update(registration_secrets).filter_by(digest=digest), registration_secrets.c
    with store.write() as db:
        free = change.where(row.expires_us > (now := now_us(db)), row.busy_until_us <= now)
        if not db.execute(free.values(busy_until_us=now + _BUSY_US)).rowcount:
            raise AccessDenied("bad_secret")
    try:
        yield
    finally:
        with store.write() as db:
            db.execute(change.where(row.busy_until_us == now + _BUSY_US).values(busy_until_us=0))


def _refuse_takeover(new: Platform, known: list[Platform]) -> None:
    for old in known:
        if not old.has_issuer(new.issuer) or (old.is_moodle and new.is_moodle):
            continue
        if old.is_moodle:
            raise PlatformError(f"{new.issuer} is a known Moodle, and this configuration is not its own")
        same_site = old.number != 0 and (old.origin, old.keyset_url) == (new.origin, new.keyset_url)
        if old.client_id == new.client_id and not same_site:
            raise PlatformError("another platform is known by this issuer and client id")


def _save(db: Connection, settings: Settings, new: Platform) -> Platform:
    """Add a platform, or update the one with its issuer and client id."""
    known = all_platforms(db, settings, with_removed=True)
    _refuse_takeover(new, known)
    row = {name: getattr(new, name) for name in PLATFORM_FIELDS} | {"removed": False}
    for old in known:
        if old.number and old.has_issuer(new.issuer) and old.client_id == new.client_id:
            if new.deployment_ids and old in all_platforms(db, settings):
                row["deployment_ids"] = old.deployment_ids and sorted(
                    {*old.deployment_ids, *new.deployment_ids}
                )
            db.execute(update(platforms).filter_by(id=old.number).values(row))
            return replace(new, number=old.number)
    return replace(
        new, number=db.execute(insert(platforms).values(row).returning(platforms.c.id)).scalar_one()
    )
