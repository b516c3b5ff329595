"""`lector restate`: the current topics and calendar, applied to the past."""

from typing import Annotated

import typer

from lector.connector.cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.TOPICS)
def restate(
    db: options.Database = None,
    course: Annotated[
        str | None, typer.Option(help="The course's id or title; by default every course.")
    ] = None,
    out: options.Statements = None,
    rule: Annotated[
        bool, typer.Option("--rule", help="Also apply the current reading rule to the past, in every course.")
    ] = False,
    config: options.Config = None,
) -> None:
    """Apply the current topics, time zone and lecture times to past reading."""
    from lector.connector.cli import batch
    from lector.connector.cli.output import progress_bars, say
    from lector.connector.cli.restating import look_again
    from lector.connector.pipeline import restate as restating
    from lector.connector.pipeline.batch import BatchRunner
    from lector.connector.store.queries.courses import chosen_courses
    from lector.connector.store.rule_history import apply_rule_to_past

    with batch.opened(db, config) as (store, settings):
        with store.read() as view:
            chosen = chosen_courses(view, course)
        with progress_bars() as progress:
            look_again(BatchRunner(store, settings, progress), chosen)
        for one in chosen:
            restating.restate(store, one.number)
            say(f"All reading in {one.id} now counts under its newest version.")
        if rule:
            with store.write(exclusive=True) as change:
                apply_rule_to_past(change)
        with progress_bars() as progress:
            batch.finish(BatchRunner(store, settings, progress), out)
