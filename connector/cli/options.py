"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from lector.scoring.errors import UsageError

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

GradesFile = Annotated[
    Path | None,
    typer.Option(
        "--grades", exists=True, dir_okay=False, help="CSV or .xlsx of grades; by default Moodle's."
    ),
]
Roster = Annotated[
    Path | None,
    typer.Option("--roster", exists=True, dir_okay=False, help="CSV file of members: userid, role, group."),
]
PassMark = Annotated[
    float | None, typer.Option("--pass-mark", help="The worst passing score; by default 60% of --out-of.")
]
OutOf = Annotated[float, typer.Option("--out-of", help="The full score.")]
Best = Annotated[
    float | None, typer.Option("--best", help="The best score, such as 1 where a lower score is better.")
]
Order = Annotated[str | None, typer.Option("--order", help="Your own grades, best first, such as H1,H2,P,N.")]
Failing = Annotated[str | None, typer.Option("--failing", help="Letters that fail besides F, such as D,E.")]
FixedTopics = Annotated[
    Path | None,
    typer.Option(
        "--topics", exists=True, dir_okay=False, help="The only topics: one a line, spellings split by ' | '."
    ),
]


def _svg(picture: Path | None) -> Path | None:
    if picture and picture.suffix.lower() != ".svg":
        raise UsageError(f"--picture writes SVG, so name a file that ends in .svg, not {picture.name!r}.")
    if picture and not picture.parent.is_dir():
        raise UsageError(f"--picture: the folder {picture.parent} does not exist.")
    return picture


Picture = Annotated[
    Path | None, typer.Option("--picture", dir_okay=False, callback=_svg, help="Draw to this SVG file.")
]

# The panels of `lector --help`.
START = "Getting started"
TOPICS = "Topics"
READING = "Reading"
ANALYSES = "Analyses"
SERVICE = "Service"
PANELS = (START, TOPICS, READING, ANALYSES, SERVICE)
