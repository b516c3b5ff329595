"""`lector retry`: rejected records and refused statements, once more."""

import typer

from lector.connector.cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.SERVICE)
def retry(db: options.Database = None, out: options.Statements = None, config: options.Config = None) -> None:
    """Read rejected records under the current settings, and send refused statements again."""
    from lector.adapters.xapi.reader import StatementReader
    from lector.connector.cli import stores
    from lector.connector.cli.output import progress_bars, say
    from lector.connector.cli.sending import send_on
    from lector.connector.once import Once
    from lector.connector.recovery.retrying import requeue_refused, retry_rejects

    with stores.opened(db, config) as (store, settings), progress_bars() as progress:
        stores.say_tally(retry_rejects(store, StatementReader(settings.readers)))
        say(f"Queued {requeue_refused(store):,} refused statements again.")
        send_on(Once(store, settings, progress), out)
