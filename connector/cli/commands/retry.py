"""`lector retry`: rejected records and refused statements, once more."""

import typer

from lector.connector.cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.SERVICE)
def retry(db: options.Database = None, out: options.Statements = None, config: options.Config = None) -> None:
    """Read rejected records under the current settings, and send refused statements again."""
    from lector.connector.admin.repair_jobs import retry_dead_letters
    from lector.connector.cli.wiring import batch_runner
    from lector.connector.config.loader import load_settings

    with batch_runner(db, load_settings(config)) as runner:
        retry_dead_letters(runner, out)
