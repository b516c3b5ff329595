"""`lector replay`: reads Kafka again, and goes on from a backup."""

from typing import Annotated

import typer

from lector.connector.cli import options
from lector.scoring.errors import UsageError

app = typer.Typer()


@app.command(rich_help_panel=options.SERVICE)
def replay(
    since: Annotated[
        str | None, typer.Option("--from", "--since", help="Read what Kafka got from this day or time on.")
    ] = None,
    restored: Annotated[
        bool, typer.Option("--restored", help="The store is a backup, even if Kafka does not show that.")
    ] = False,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="After a restore, void reading whose events are gone.")
    ] = False,
    db: options.Database = None,
    config: options.Config = None,
) -> None:
    """Read Kafka again from a time. After a restored backup, catch up and send only the difference."""
    from lector.adapters.csv.datetimes import parse_time
    from lector.connector.admin.repair_jobs import replay_reading
    from lector.connector.cli.wiring import batch_runner
    from lector.connector.config.loader import load_settings

    settings = load_settings(config)
    try:
        since_us = None if since is None else parse_time(since, settings.time_zone)
    except ValueError as error:
        raise UsageError(f"--from: {error}.") from None
    if since_us is not None and not settings.kafka.servers:
        raise UsageError("--from needs kafka.servers; `lector backfill` reads an LRS or files again.")
    with batch_runner(db, settings) as runner:
        replay_reading(runner, since_us, restored=restored, accept_loss=accept_loss)
