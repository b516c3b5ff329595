"""`lector topics`: a course's topics."""

import json
from typing import Annotated

import typer

from lector.connector.cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.TOPICS)
def topics(
    folder: options.Folder,
    method: options.Method = None,
    top: Annotated[int, typer.Option(min=1, help="How many topics to list.")] = 30,
    as_json: Annotated[bool, typer.Option("--json", help="Write JSON instead of a table.")] = False,
    config: options.Config = None,
) -> None:
    """List a course's topics, best first."""
    from lector.connector.cli.output import write_rows
    from lector.connector.cli.wiring import course_folders

    with course_folders(config, method) as folders:
        best = folders.matrix(*folders.read(folder)).topics[:top]
    if as_json:
        print(json.dumps([{"topic": t.phrase, "score": t.score} for t in best], ensure_ascii=False, indent=2))
    else:
        write_rows(("topic", "score"), ((topic.phrase, topic.score) for topic in best))
