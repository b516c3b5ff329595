"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Folder = Annotated[Path, typer.Argument(metavar="DIR", exists=True, file_okay=False, help="A course folder.")]
Config = Annotated[
    Path | None,
    typer.Option("--config", exists=True, dir_okay=False, help="Settings file; by default lector.toml."),
]
Database = Annotated[
    str | None, typer.Option("--db", help="SQLite file or database URL; by default the one in the settings.")
]
Method = Annotated[str | None, typer.Option("--method", help="How topics are found; by default lector.")]
CourseName = Annotated[
    str | None, typer.Option("--course", help="The course's id or title, where the store holds several.")
]
Statements = Annotated[
    Path | None, typer.Option("--out", dir_okay=False, help="Append new statements here, as JSON Lines.")
]
Encoding = Annotated[
    str, typer.Option("--encoding", help="Encoding of CSV files, such as cp932 (Shift_JIS).")
]
Port = Annotated[
    int | None, typer.Option("--port", min=1, max=65535, help="The pages' port; by default web.port, 8000.")
]

# The panels of `lector --help`.
START = "Getting started"
TOPICS = "Topics"
READING = "Reading"
ANALYSES = "Analyses"
SERVICE = "Service"
