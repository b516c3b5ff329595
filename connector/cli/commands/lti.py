"""`lector lti`: register the tool on a platform, and list and remove platforms."""

from typing import Annotated

import typer

from lector.connector.cli import options
from lector.connector.cli.output import notify, show, write_rows
from lector.scoring.errors import UsageError

app = typer.Typer()
lti = typer.Typer(no_args_is_help=True)
app.add_typer(
    lti,
    name="lti",
    help="Register, list and remove the platforms that launch the pages.",
    rich_help_panel=options.SERVICE,
)

_MOST_HOURS = 30 * 24


@lti.command()
def register(
    hours: Annotated[float, typer.Option(help="How long the address works.")] = 24,
    db: options.Database = None,
    config: options.Config = None,
) -> None:
    """Make the address that registers the tool on one Moodle or other platform, and show it this once."""
    from lector.connector.access.platforms import registration_address
    from lector.connector.config.loader import load_settings
    from lector.connector.store.migrate import open_store

    if not 0 < hours <= _MOST_HOURS:
        raise UsageError(f"--hours must be above 0 and at most {_MOST_HOURS}")
    settings = load_settings(config)
    if not settings.web.url:
        raise UsageError("LTI needs web.url: the address at which browsers reach these pages")
    with open_store(settings.database(db), create=True) as store:
        show(registration_address(store, settings, hours))
    notify(
        "While `lector serve` runs, paste this address into Moodle, under Site administration > Plugins > "
        'Activity modules > External tool > Manage tools, and choose "Add LTI Advantage". '
        f"It works once, within {hours:g} hours. Whoever holds it can register a platform."
    )


@lti.command("list")
def list_platforms(db: options.Database = None, config: options.Config = None) -> None:
    """List the platforms that may launch. Number 0 is the one in the settings."""
    from lector.connector.cli.wiring import opened
    from lector.connector.store.platforms import all_platforms

    with opened(db, config) as (store, settings), store.read() as view:
        rows = [
            (one.number, one.issuer, one.client_id, " ".join(one.deployment_ids or ["any"]), one.origin)
            for one in all_platforms(view, settings)
        ]
    write_rows(("number", "issuer", "client_id", "deployments", "site"), rows)


@lti.command()
def remove(
    number: Annotated[
        int, typer.Argument(metavar="NUMBER", min=0, max=10**9, help="Its number in `lector lti list`.")
    ],
    db: options.Database = None,
    config: options.Config = None,
) -> None:
    """Refuse a platform's launches from now on. Its courses' data stays."""
    from lector.connector.access.platforms import remove_platform
    from lector.connector.cli.wiring import opened

    with opened(db, config) as (store, _):
        remove_platform(store, number)
    notify(f"Removed platform {number}. `lector link --revoke-all` also ends the sessions that are open.")
