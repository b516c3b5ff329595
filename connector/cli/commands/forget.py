"""`lector forget`: erases a learner."""

from typing import Annotated

import typer

from lector.connector.cli import options
from lector.scoring.errors import LectorError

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
    from lector.connector.admin import erasure
    from lector.connector.cli import batch
    from lector.connector.cli.batch import send_on
    from lector.connector.cli.output import say
    from lector.connector.pipeline.batch import BatchRunner

    with batch.opened(db, config) as (store, settings):
        if erased := erasure.forget(store, learner, void=void):
            say(
                f"Erased {erased.events:,} events, {erased.rejects:,} rejected records and "
                f"{erased.statements:,} statements, under {erased.identifiers:,} identifiers."
            )
            say(f"Voided {erased.voided:,} statements." if void else "What the sinks hold is unchanged.")
        else:
            say(
                "This learner was erased before."
                + " Statements that were not voided then cannot be now." * void
            )
        try:
            erasure.scrub(store)
        except LectorError as error:
            raise LectorError(f"the learner is erased, but the file is not yet rewritten: {error}") from error
        if void:
            send_on(BatchRunner(store, settings), out)
