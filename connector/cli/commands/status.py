"""`lector status`: lag, backlog and versions."""

from typing import Annotated

import typer

from lector.connector.cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.SERVICE)
def status(
    db: options.Database = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write JSON.")] = False,
    config: options.Config = None,
) -> None:
    """Show lag, backlog, matrix versions, and unmatched reading."""
    import msgspec

    from lector.connector.admin.status import lines_of, status_of
    from lector.connector.cli.output import show
    from lector.connector.cli.wiring import opened

    with opened(db, config) as (store, settings):
        found = status_of(store, settings)
    if as_json:
        print(msgspec.json.format(msgspec.json.encode(found)).decode())
    else:
        show("\n".join(lines_of(found)))
