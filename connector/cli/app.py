"""Finds the commands, and puts them together."""

import importlib
import pkgutil
from typing import Annotated

import typer

from lector.connector.cli import commands, options


def app_of_commands() -> typer.Typer:
    app = typer.Typer(
        help="Turn slide reading into time per topic.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(_prepare)
    modules = (f"{commands.__name__}.{module.name}" for module in pkgutil.iter_modules(commands.__path__))
    for command in sorted((importlib.import_module(name).app for name in modules), key=_panel):
        app.add_typer(command)
    return app


def _panel(command: typer.Typer) -> int:
    first = (command.registered_commands or command.registered_groups)[0]
    return options.PANELS.index(str(first.rich_help_panel))


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("lector-xapi"))
        raise typer.Exit


def _prepare(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    from lector.connector.config.logging import start_logging

    start_logging("warning")
