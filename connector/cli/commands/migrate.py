"""`lector migrate`: the newest schema, or another database."""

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
