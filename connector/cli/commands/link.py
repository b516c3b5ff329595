"""`lector link`: a way into the pages for a site without LTI."""

from typing import Annotated

import typer

from lector.connector.cli import options
from lector.scoring.errors import UsageError

app = typer.Typer()

_MOST_HOURS = 366 * 24


@app.command(rich_help_panel=options.SERVICE)
def link(
    teacher: Annotated[bool, typer.Option("--teacher", help="A link to the teacher's pages.")] = False,
    learner: Annotated[
        str | None,
        typer.Option(help="A link to this student's page and reader: a user id or e-mail address."),
    ] = None,
    hours: Annotated[float, typer.Option(help="How long the link works.")] = 24,
    revoke: Annotated[bool, typer.Option("--revoke-all", help="End every link and session.")] = False,
    course: options.CourseName = None,
    db: options.Database = None,
    port: options.Port = None,
    config: options.Config = None,
) -> None:
    """Make a signed, expiring link to a course's pages. Whoever holds it can use it."""
    from lector.connector.access.links import make_link
    from lector.connector.access.signing_keys import revoke_everything
    from lector.connector.cli.output import notify, show
    from lector.connector.cli.wiring import opened

    if teacher + (learner is not None) + revoke != 1:
        raise UsageError("give one of --teacher, --learner NAME and --revoke-all")
    if revoke and course:
        raise UsageError("--revoke-all ends the links of every course, so it takes no --course")
    if not 0 < hours <= _MOST_HOURS:
        raise UsageError(f"--hours must be above 0 and at most {_MOST_HOURS}")
    with opened(db, config) as (store, settings):
        if revoke:
            revoke_everything(store)
            notify("Every link and session has ended.")
        else:
            settings = settings.model_copy(update={"web": settings.web.on_port(port)})
            show(make_link(store, settings, course, learner, hours, warn=notify))
