"""`lector forget`: erases a learner."""

from typing import Annotated

import typer

from lector.connector.cli import options

app = typer.Typer()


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
