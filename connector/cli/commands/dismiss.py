"""`lector dismiss`: takes what has been dealt with off `lector status`."""

from typing import Annotated

import typer

from lector.connector.cli import options

app = typer.Typer()
subjects = typer.Typer(no_args_is_help=True)
app.add_typer(
    subjects,
    name="dismiss",
    help="Accept reported offset gaps, or give up a sink's queue.",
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
