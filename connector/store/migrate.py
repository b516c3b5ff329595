"""Opens a store with its schema up to date."""

from pathlib import Path

from sqlalchemy import Connection, inspect

from lector.connector.config.clock import Clock, system_clock
from lector.connector.store.database import Store
from lector.connector.store.learner_rows import index_learner_columns
from lector.scoring.errors import LectorError, UsageError

_MIGRATIONS = Path(__file__).with_name("migrations")


def open_store(location: str, *, create: bool = False, clock: Clock = system_clock) -> Store:
    """Open a store and migrate it. Raises UsageError if there is none, unless `create` is set."""
    store = Store(location, clock)
    if store.path and not store.path.is_file():
        if not create:
            raise UsageError(f"there is no store at {store}; `lector process` and `lector run` make one")
        store.path.parent.mkdir(parents=True, exist_ok=True)
        store.path.touch(mode=0o600)
    known = known_schemas()
    with store.read() as db:
        found = schema_version(db)
    if found is None and not create:
        raise UsageError(f"{store} is not a lector store; `lector process` and `lector run` make one")
    if found is not None and found not in known:
        raise LectorError(f"{store} has schema {found}, which a newer release or another program made")
    if found != known[-1]:
        _upgrade(store)
    return store


def known_schemas() -> list[str]:
    """Return the schema versions of this release and the earlier ones, the oldest first."""
    return sorted(path.name.partition("_")[0] for path in _MIGRATIONS.glob("versions/[0-9]*.py"))


def schema_version(db: Connection) -> str | None:
    if not inspect(db).has_table("alembic_version"):
        return None
    return db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _upgrade(store: Store) -> None:
    from alembic import command
    from alembic.config import Config

    with store.write(exclusive=True) as db:
        config = Config(attributes={"connection": db, "is_new": schema_version(db) is None})
        config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
        index_learner_columns(db)
