"""Stops keeping statements for a sink that is no longer used."""

from sqlalchemy import delete, select

from lector.connector.settings import Settings
from lector.connector.sinks import configured_sinks
from lector.connector.store.database import Store
from lector.connector.store.schema.outbox import deliveries, refusals, sinks
from lector.scoring.errors import UsageError


def retire_sink(store: Store, settings: Settings, name: str) -> int:
    """Returns how many statements it lacked. If it is used again, it counts as new."""
    if name in [sink.name for sink in configured_sinks(settings)]:
        raise UsageError(f"the settings still name the {name} sink; take it out of every worker's first")
    with store.write(alone=True) as db:
        if name not in (known := db.scalars(select(sinks.c.name).order_by("name")).all()):
            raise UsageError(f"the store has no sink of this name; it has {', '.join(known) or 'none'}")
        db.execute(delete(sinks).filter_by(name=name))
        return sum(
            db.execute(delete(table).filter_by(sink=name)).rowcount for table in (deliveries, refusals)
        )
