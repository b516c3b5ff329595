"""`lector backfill`: a past term, from an LRS or from files."""

from pathlib import Path
from typing import Annotated

import typer

from lector.connector.cli import options
from lector.scoring.errors import UsageError

app = typer.Typer()


@app.command(rich_help_panel=options.SERVICE)
def backfill(
    files: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, dir_okay=False, help="Files to take instead of the LRS."),
    ] = None,
    since: Annotated[str | None, typer.Option("--from", "--since", help="The first day to fetch.")] = None,
    until: Annotated[
        str | None, typer.Option("--to", "--until", help="The last day; by default today.")
    ] = None,
    db: options.Database = None,
    config: options.Config = None,
) -> None:
    """Count a past term for all the settings' courses, and send its statements. Safe to repeat."""
    from lector.connector.cli.wiring import batch_runner
    from lector.connector.config.clock import system_clock
    from lector.connector.config.loader import load_settings
    from lector.connector.pipeline import batch_jobs
    from lector.connector.pipeline.ingest.backfill import records_between
    from lector.connector.pipeline.ingest.files import records_in

    if bool(files) == bool(since) or (files and until):
        raise UsageError("Give either --from DAY, to fetch from the LRS, or files.")
    settings = load_settings(config)
    unreadable: list[str] = []
    if files:
        records = records_in(files, settings, settings.time_zone, unreadable, system_clock)
    else:
        records = records_between(settings, since or "", until, system_clock)
    with batch_runner(db, settings, create=True) as runner:
        problems = batch_jobs.backfill(runner, records)
    batch_jobs.raise_if_any(unreadable + problems)
