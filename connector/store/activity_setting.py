"""Stores whether activity, hand-ins and marks are kept, so that all workers agree."""

from sqlalchemy import Connection, update

from lector.connector.store.database import Store
from lector.connector.store.schema.courses import origins
from lector.connector.store.shared_state import SharedValue, set_shared_value, shared_value

UPGRADED, SETTING = "upgraded", "setting"
NOTICES = {
    UPGRADED: "Activity, hand-ins and marks are not kept, because the release that made this store promised "
    "to keep less. Tell your students, and then set activity.keep = true.",
    SETTING: "Activity, hand-ins and marks are not kept, because activity.keep was set to false.",
}


def why_off(db: Connection) -> str | None:
    """Return UPGRADED or SETTING if they are not kept, and None if they are."""
    return shared_value(db, SharedValue.ACTIVITY_OFF)


def save_keeping(store: Store, keep: bool | None) -> None:
    """Apply the setting. Without one, the store stays as it is."""
    wanted = None if keep else SETTING
    with store.read() as db:
        if keep is None or why_off(db) == wanted:
            return
    with store.write(exclusive=True) as db:
        set_shared_value(db, SharedValue.ACTIVITY_OFF, wanted)
        db.execute(update(origins).values(fingerprint=None))  # The next scans then store their gradebooks.
