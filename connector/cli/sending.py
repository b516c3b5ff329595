"""How a command that has changed a store passes the changes on."""

from pathlib import Path

from sqlalchemy import select

from lector.connector.cli import stores
from lector.connector.cli.output import say
from lector.connector.once import Once
from lector.connector.queries.condition import sink_states
from lector.connector.sinks import configured_sinks
from lector.connector.store.schema.outbox import sinks
from lector.scoring.errors import LectorError


def send_on(once: Once, out: Path | None) -> None:
    """Only to sinks that the store has had before: `--db` may name another store than the settings'."""
    stores.finish(once, out)
    with once.store.read() as db:
        known = db.scalars(select(sinks.c.name)).all()
    problems = []
    for sink in (sink for sink in configured_sinks(once.settings) if sink.name in known):
        try:
            say(f"Sent {once.publish(sink):,} statements to the {sink.name} sink.")
        except LectorError as error:
            problems.append(f"{error} The statements wait in the outbox.")
    with once.store.read() as db:
        for state in sink_states(db):
            if state.queued:
                say(f"{state.queued:,} statements are still queued for the {state.name} sink.")
            if state.refused:
                say(f"The {state.name} sink has refused {state.refused:,} (see `lector export refused`).")
    if problems:
        raise LectorError("\n".join(problems))
