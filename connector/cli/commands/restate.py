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
    from lector.connector.admin.repair_jobs import restate_courses
    from lector.connector.cli.wiring import batch_runner
    from lector.connector.config.loader import load_settings

    with batch_runner(db, load_settings(config)) as runner:
        restate_courses(runner, course, out, rule=rule)
