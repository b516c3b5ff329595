"""`lector init`: a settings file to fill in."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from lector.connector.cli import options
from lector.scoring.errors import UsageError

app = typer.Typer()


@app.command(rich_help_panel=options.START)
def init(
    config: Annotated[Path, typer.Option(dir_okay=False, help="The file to write.")] = Path("lector.toml"),
) -> None:
    """Write a settings file to fill in."""
    from lector.connector.cli.output import notify

    if config.exists():
        raise UsageError(f"{config} is there already; edit it, or name another file with --config.")
    config.parent.mkdir(parents=True, exist_ok=True)
    config.touch(mode=0o600)  # It will hold passwords.
    config.write_bytes(files("lector.connector").joinpath("sample/settings.toml").read_bytes())
    notify(f"Wrote {config}. Fill in a source, a sink and the courses, then run `lector doctor`.")
