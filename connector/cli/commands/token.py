"""`lector token`: the bearer tokens of the API."""

from typing import Annotated

import typer

from lector.connector.cli import options
from lector.connector.cli.output import notify, show, write_rows
from lector.scoring.errors import UsageError

app = typer.Typer()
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
    from lector.connector.admin.api_tokens import make_token
    from lector.connector.cli.wiring import opened

    if bool(course) == all_courses:
        raise UsageError("Give either --course, once for each course, or --all-courses.")
    with opened(db, config) as (store, _):
        show(make_token(store, name, course))
    notify("Keep it now: the store holds only its hash.")


@tokens.command("list")
def list_tokens(db: options.Database = None, config: options.Config = None) -> None:
    """List the tokens' names and courses."""
    from lector.connector.admin.api_tokens import grants
    from lector.connector.cli.wiring import opened

    with opened(db, config) as (store, _), store.read() as view:
        rows = [(one.name, " ".join(one.courses or ["all"]), one.made.isoformat()) for one in grants(view)]
    write_rows(("name", "courses", "made"), rows)


@tokens.command()
def revoke(name: Name, db: options.Database = None, config: options.Config = None) -> None:
    """End a token at once."""
    from lector.connector.admin.api_tokens import revoke_token
    from lector.connector.cli.wiring import opened

    with opened(db, config) as (store, _):
        revoke_token(store, name)
    notify(f"Revoked {name}.")
