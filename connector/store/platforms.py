"""Loads the platforms that may launch: the one in the settings, and the registered ones."""

from dataclasses import replace

from sqlalchemy import Connection, select

from lector.adapters.lti.client import PlatformClient
from lector.adapters.lti.fetch import PlatformError
from lector.adapters.lti.keys import new_private_key
from lector.adapters.lti.platform import Platform
from lector.connector.config.settings import Settings
from lector.connector.store.database import Store
from lector.connector.store.keys import stored_key
from lector.connector.store.schema.platforms import platforms

PLATFORM_FIELDS = tuple(column.name for column in platforms.c if column.name not in ("id", "removed"))


def all_platforms(db: Connection, settings: Settings, *, with_removed: bool = False) -> list[Platform]:
    """Return the platforms, with the one in the settings first."""
    query = select(platforms.c.id.label("number"), *platforms.c[PLATFORM_FIELDS]).order_by(platforms.c.id)
    rows = db.execute(query if with_removed else query.filter_by(removed=False)).mappings()
    registered = [with_learner_name(Platform(**row), settings) for row in rows]
    return [settings.lti.platform, *registered] if settings.lti.platform else registered


def with_learner_name(platform: Platform, settings: Settings) -> Platform:
    """Apply `lti.learner` to a Moodle. One that the settings do not name could claim any e-mail address."""
    named = any(map(platform.has_issuer, (settings.lti.issuer, settings.moodle.url or "")))
    applies = platform.is_moodle and (named or settings.lti.learner != "email")
    return replace(platform, learner_name=settings.lti.learner) if applies else platform


def tool_key(store: Store) -> str:
    """Return the private key with which the tool signs what it sends to platforms."""
    return stored_key(store, "lti", new_private_key)


def platform_client(store: Store, settings: Settings, number: int) -> PlatformClient:
    """Return a client of the platform with this number. Raises PlatformError if there is none."""
    with store.read() as db:
        found = [one for one in all_platforms(db, settings) if one.number == number]
    if not found:
        gone = f"platform {number} was removed" if number else "the settings name no LTI platform"
        raise PlatformError(f"{gone}; `lector lti list` shows those that may launch")
    return PlatformClient(found[0], tool_key(store), f"{settings.web.address}/lti/launch")
