"""Runs a command, and turns every failure into one plain message and an exit status."""

import gc
import sys
from io import TextIOWrapper
from typing import TYPE_CHECKING

from lector.adapters.libraries import broken_library
from lector.scoring.errors import LectorError, UsageError

if TYPE_CHECKING:
    from typer import Typer


def build_app() -> "Typer":
    from lector.connector.cli.app import app_of_commands  # Here, `main` can report a missing library.

    return app_of_commands()


def collect_seldom() -> None:
    """Collect garbage seldom. The default spends a tenth of the time on batches, which have no cycles."""
    gc.set_threshold(200_000)


def main() -> None:
    collect_seldom()
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        build_app()(prog_name="lector")
    except Exception as error:
        broken = broken_library(error)
        if not (broken or isinstance(error, LectorError | OSError)):
            raise
        print(f"lector: {broken or error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
