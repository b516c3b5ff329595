"""Checks whether the store keeps activity, hand-ins and marks."""

from collections.abc import Iterator

from lector.connector.admin.doctor.findings import Finding
from lector.connector.config.settings import Settings
from lector.connector.store.activity_setting import NOTICES, UPGRADED, why_off
from lector.connector.store.database import Store


def check_activity(settings: Settings, store: Store) -> Iterator[Finding]:
    """Say that they are not kept, unless the settings have decided."""
    with store.read() as db:
        reason = why_off(db)
    if reason and settings.activity.keep is None:
        yield Finding("warning" if reason == UPGRADED else "ok", "Activity", NOTICES[reason])
