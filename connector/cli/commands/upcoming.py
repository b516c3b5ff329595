"""`lector upcoming`: the topics of the next lecture."""

from typing import Annotated

import typer

from lector.connector.cli import options
from lector.connector.cli.output import notify, write_rows
from lector.scoring.errors import UsageError

app = typer.Typer()


@app.command(rich_help_panel=options.ANALYSES)
def upcoming(
    folder: options.Folder,
    after: Annotated[
        int | None, typer.Option(metavar="N", help="Use the first N decks; by default all of them.")
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(help="lasting (default), decayed, recency, frequency, corrav or corrav-mean."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many topics to list.")] = 20,
    themes: Annotated[
        bool, typer.Option("--themes", help="List CorrAv's LDA topics, and whether each continues.")
    ] = False,
    config: options.Config = None,
) -> None:
    """List the topics that the next lecture is likely to continue."""
    from lector.connector.cli.wiring import course_folders
    from lector.scoring.upcoming import forecast
    from lector.scoring.upcoming.corrav import FORMS

    method = method or ("corrav" if themes else forecast.DEFAULT)
    if themes and method not in FORMS:
        raise UsageError("--themes goes with --method corrav or corrav-mean.")
    with course_folders(config) as folders:
        course, decks = folders.read(folder)
        after = len(decks) if after is None else after
        forecast.check_request(method, after, len(decks))
        # Later lectures must not influence which terms are topics, either.
        decks = decks[:after]
        matrix = folders.matrix(course, decks)
    if themes:
        found = forecast.upcoming_lda_topics(decks, matrix, after, FORMS[method])
        rows: list[tuple[object, ...]] = [
            (", ".join(t.words), round(t.correlation, 4), t.continues) for t in found
        ]
    else:
        ranked = forecast.upcoming_topics(decks, matrix, after, method=method, among=max(top, forecast.AMONG))
        rows = [(t.topic, round(t.score, 4), t.last_lecture, t.mentions) for t in ranked]
    if not rows:
        notify(f"No topic is written in the decks up to {decks[-1].name}.")
    header = (
        ("theme", "correlation", "continues") if themes else ("topic", "score", "last_lecture", "mentions")
    )
    write_rows(header, rows[:top], title=f"After lecture {after}: {decks[-1].name}")
