"""`lector migrate` and `forget`: upgrade or move the store, and erase a learner from it."""

from typing import Annotated

import typer

from lector.connector.cli import options
from lector.scoring.errors import UsageError

app = typer.Typer()


@app.command(rich_help_panel=options.SERVICE)
def migrate(
    db: options.Database = None,
    to: Annotated[
        str | None, typer.Option(help="Copy the SQLite store into this empty PostgreSQL database (a URL).")
    ] = None,
    config: options.Config = None,
) -> None:
    """Bring the store's schema up to date, or copy a SQLite store into PostgreSQL."""
    from lector.connector.admin.copy_database import copy_store
    from lector.connector.cli.output import notify, progress_bars
    from lector.connector.cli.wiring import opened
    from lector.connector.store.database import Store
    from lector.connector.store.migrate import open_store, schema_version

    with opened(db, config, create=to is None) as (store, _):
        if to is None:
            with store.read() as view:
                notify(f"{store} has the newest schema, {schema_version(view)}.")
            return
        if not store.path or Store(to).path:
            raise UsageError("--to copies a SQLite file into postgresql://USER:PASSWORD@HOST/NAME.")
        with open_store(to, create=True) as target, progress_bars() as progress:
            notify(
                f"Copied {copy_store(store, target, progress):,} rows to {target}. Now set `db` to its URL."
            )


@app.command(rich_help_panel=options.SERVICE)
def forget(
    learner: Annotated[str, typer.Argument(help="An account name, e-mail address or whole identifier.")],
    void: Annotated[bool, typer.Option("--void", help="Also void our statements about them.")] = False,
    db: options.Database = None,
    out: options.Statements = None,
    config: options.Config = None,
) -> None:
    """Erase a learner under all their identifiers, and ignore their events from now on. This is final."""
    from lector.connector.admin.repair_jobs import forget_learner
    from lector.connector.cli.wiring import batch_runner
    from lector.connector.config.loader import load_settings

    with batch_runner(db, load_settings(config)) as runner:
        forget_learner(runner, learner, out, void=void)
