"""`lector link` and `token`: give people access to the pages, and programs access to the API."""

from typing import Annotated

import typer

from lector.connector.cli import options
from lector.connector.cli.output import notify, show, write_rows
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
    admin: Annotated[bool, typer.Option("--admin", help="A link to the state of all courses.")] = False,
    hours: Annotated[float, typer.Option(help="How long the link works.")] = 24,
    revoke: Annotated[bool, typer.Option("--revoke-all", help="End every link and session.")] = False,
    course: options.CourseName = None,
    db: options.Database = None,
    port: options.Port = None,
    config: options.Config = None,
) -> None:
    """Make a signed, expiring link to a course's pages. Whoever holds it can use it."""
    from lector.connector.access.links import make_admin_link, make_link
    from lector.connector.access.signing_keys import revoke_everything
    from lector.connector.cli.output import notify, show
    from lector.connector.cli.wiring import opened

    if teacher + (learner is not None) + admin + revoke != 1:
        raise UsageError("give one of --teacher, --learner NAME, --admin and --revoke-all")
    if revoke and course:
        raise UsageError("--revoke-all ends the links of every course, so it takes no --course")
    if admin and course:
        raise UsageError("--admin shows every course, so it takes no --course")
    if not 0 < hours <= _MOST_HOURS:
        raise UsageError(f"--hours must be above 0 and at most {_MOST_HOURS}")
    with opened(db, config) as (store, settings):
        settings = settings.model_copy(update={"web": settings.web.on_port(port)})
        if revoke:
            revoke_everything(store)
            notify("Every link and session has ended.")
        elif admin:
            show(make_admin_link(store, settings, hours))
        else:
            show(make_link(store, settings, course, learner, hours, warn=notify))


tokens = typer.Typer(no_args_is_help=True)
app.add_typer(
    tokens, name="token", help="Make, list and revoke the API's tokens.", rich_help_panel=options.SERVICE
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="What uses the token, such as early-warning.")]


@tokens.command()
def create(
    name: Name,
    course: Annotated[
        list[str] | None, typer.Option(help="The id or title of a course that it may read; repeat for more.")
    ] = None,
    all_courses: Annotated[
        bool, typer.Option("--all-courses", help="It may read every course, future ones too.")
    ] = False,
    db: options.Database = None,
    config: options.Config = None,
) -> None:
    """Make a token, and show it this once."""
    from lector.connector.access.api_tokens import make_token
    from lector.connector.cli.wiring import opened

    if bool(course) == all_courses:
        raise UsageError("Give either --course, once for each course, or --all-courses.")
    with opened(db, config) as (store, _):
        show(make_token(store, name, course))
    notify("Keep it now: the store holds only its hash.")


@tokens.command("list")
def list_tokens(db: options.Database = None, config: options.Config = None) -> None:
    """List the tokens' names and courses."""
    from lector.connector.access.api_tokens import grants
    from lector.connector.cli.wiring import opened

    with opened(db, config) as (store, _), store.read() as view:
        rows = [(one.name, " ".join(one.courses or ["all"]), one.made.isoformat()) for one in grants(view)]
    write_rows(("name", "courses", "made"), rows)


@tokens.command()
def revoke(name: Name, db: options.Database = None, config: options.Config = None) -> None:
    """End a token at once."""
    from lector.connector.access.api_tokens import revoke_token
    from lector.connector.cli.wiring import opened

    with opened(db, config) as (store, _):
        revoke_token(store, name)
    notify(f"Revoked {name}.")
