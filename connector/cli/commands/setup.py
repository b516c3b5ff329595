"""`lector init` and `doctor`: write a settings file, and check what it names."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from lector.connector.cli import options
from lector.scoring.errors import LectorError, UsageError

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
    notify(
        f"Wrote {config}. Set web.url in it and run `lector serve`; `lector lti register` then prints the "
        "address to paste into Moodle. `lector doctor` checks the settings at any time."
    )


@app.command(rich_help_panel=options.START)
def doctor(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            exists=True, help="Further course folders, and files to sample instead of the source."
        ),
    ] = None,
    sample: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many records to look at.")] = 5000,
    db: options.Database = None,
    config: options.Config = None,
) -> None:
    """Check each connection and a sample of real reading, and name the remedies."""
    from lector.connector.admin.doctor.run import examine
    from lector.connector.cli.output import show
    from lector.connector.config.clock import system_clock
    from lector.connector.config.loader import load_settings

    settings = load_settings(config)
    folders = (*settings.materials.folders, *(path.absolute() for path in paths or () if path.is_dir()))
    materials = settings.materials.model_copy(update={"folders": folders})
    settings = settings.model_copy(update={"materials": materials})
    files = [path for path in paths or () if not path.is_dir()]
    failures = 0
    for finding in examine(settings, settings.database(db), files, sample, system_clock()):
        show(f"{finding.level:8} {finding.subject}: {finding.text}")
        for line in finding.settings:
            show(f"{'':12} {line}")
        failures += finding.level == "FAILED"
    if failures:
        raise LectorError(f"{failures} of the checks failed.")
