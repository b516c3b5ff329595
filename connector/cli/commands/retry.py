"""`lector retry`: rejected records and refused statements, once more."""

import typer

from lector.connector.cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.SERVICE)
def retry(db: options.Database = None, out: options.Statements = None, config: options.Config = None) -> None:
    """Read rejected records under the current settings, and send refused statements again."""
    from lector.adapters.xapi.parser import StatementParser
    from lector.connector.admin.retry import requeue_refused, retry_rejects
    from lector.connector.cli import batch
    from lector.connector.cli.batch import send_on
    from lector.connector.cli.output import progress_bars, say
    from lector.connector.pipeline.batch import BatchRunner

    with batch.opened(db, config) as (store, settings), progress_bars() as progress:
        batch.say_tally(retry_rejects(store, StatementParser(settings.readers)))
        say(f"Queued {requeue_refused(store):,} refused statements again.")
        send_on(BatchRunner(store, settings, progress), out)
