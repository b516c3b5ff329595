"""`lector run`: the service."""

from typing import Annotated

import typer

from lector.connector.cli import options
from lector.scoring.errors import UsageError

app = typer.Typer()

_STAGES = ("ingest", "refresh", "derive", "publish")


@app.command(rich_help_panel=options.SERVICE)
def run(
    config: options.Config = None,
    db: options.Database = None,
    stages: Annotated[str, typer.Option(help="This worker's stages, separated by commas.")] = ",".join(
        _STAGES
    ),
) -> None:
    """Run the service until it gets SIGTERM."""
    from lector.connector.config.loader import load_settings
    from lector.connector.config.logging import start_logging
    from lector.connector.service.run import run_service
    from lector.connector.store.migrate import open_store

    chosen = stages.lower().replace(",", " ").split()
    if not chosen or not set(chosen) <= set(_STAGES):
        raise UsageError(f"--stages takes one or more of {', '.join(_STAGES)}.")
    settings = load_settings(config)
    start_logging(settings.service.log_level)
    with open_store(settings.database(db), create=True) as store:
        run_service(store, settings, chosen)
