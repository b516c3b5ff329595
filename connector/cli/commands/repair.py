"""`lector backfill`, `replay`, `retry`, `rematch` and `dismiss`: fix, or give up on, what went wrong."""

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
    from lector.connector.pipeline.ingest.event_sources import records_between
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


@app.command(rich_help_panel=options.SERVICE)
def retry(db: options.Database = None, out: options.Statements = None, config: options.Config = None) -> None:
    """Read rejected records under the current settings, and send refused statements again."""
    from lector.connector.admin.repair_jobs import retry_dead_letters
    from lector.connector.cli.wiring import batch_runner
    from lector.connector.config.loader import load_settings

    with batch_runner(db, load_settings(config)) as runner:
        retry_dead_letters(runner, out)


@app.command(rich_help_panel=options.SERVICE)
def rematch(
    yes: Annotated[bool, typer.Option("--yes", help="Make the change, and do not only show it.")] = False,
    db: options.Database = None,
    out: options.Statements = None,
    config: options.Config = None,
) -> None:
    """Show the reading that an earlier release counted in another course than it names, and take it out."""
    from lector.connector.admin.repair_jobs import rematch_reading
    from lector.connector.cli.wiring import batch_runner
    from lector.connector.config.loader import load_settings

    with batch_runner(db, load_settings(config)) as runner:
        rematch_reading(runner, typer.echo, out, yes=yes)


subjects = typer.Typer(no_args_is_help=True)
app.add_typer(
    subjects,
    name="dismiss",
    help="Accept reported offset gaps, warnings or a jump of the clock, or give up a sink's queue.",
    rich_help_panel=options.SERVICE,
)


@subjects.command()
def gaps(db: options.Database = None, config: options.Config = None) -> None:
    """Accept the gaps in Kafka's offsets that `lector status` shows."""
    from lector.connector.cli.output import notify
    from lector.connector.cli.wiring import opened
    from lector.connector.pipeline.ingest.offset_gaps import dismiss

    with opened(db, config) as (store, _):
        notify(f"Dismissed {dismiss(store):,} gaps.")


@subjects.command()
def warnings(db: options.Database = None, config: options.Config = None) -> None:
    """Accept the warnings about logs that `lector status` shows."""
    from lector.connector.cli.output import notify
    from lector.connector.cli.wiring import opened
    from lector.connector.pipeline.input_warnings import dismiss_file_warnings

    with opened(db, config) as (store, _):
        notify(f"Dismissed {dismiss_file_warnings(store):,} warnings.")


@subjects.command()
def clock(db: options.Database = None, config: options.Config = None) -> None:
    """Confirm that the clock is right after it has jumped ahead, so that retention goes on."""
    from lector.connector.cli.output import notify
    from lector.connector.cli.wiring import opened
    from lector.connector.store.confirmed_time import confirm_clock
    from lector.scoring.calendar import from_us

    with opened(db, config) as (store, _):
        notify(f"Confirmed that it is {from_us(confirm_clock(store, by_hand=True)):%Y-%m-%d %H:%M} UTC.")


@subjects.command()
def sink(
    name: Annotated[str, typer.Argument(help="As `lector status` shows it: lrs, kafka, file or out.")],
    db: options.Database = None,
    config: options.Config = None,
) -> None:
    """Stop keeping statements for a sink that is no longer used."""
    from lector.connector.admin.retry import retire_sink
    from lector.connector.cli.output import notify
    from lector.connector.cli.wiring import opened

    with opened(db, config) as (store, settings):
        lacked = retire_sink(store, settings, name.strip().lower())
    notify(f"Dismissed the sink, which lacked {lacked:,} statements.")
