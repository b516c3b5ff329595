"""`lector review`: what a learner should read again."""

from typing import Annotated

import typer

from lector.connector.cli import options
from lector.scoring.errors import UsageError

app = typer.Typer()


@app.command(rich_help_panel=options.ANALYSES)
def review(
    learner: Annotated[str, typer.Argument(help="An account name, e-mail address or whole identifier.")],
    db: options.Database = None,
    course: options.CourseName = None,
    after: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Decks taught so far; by default those the class has opened."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many topics to list.")] = 5,
    roster: options.Roster = None,
    encoding: options.Encoding = "utf-8",
    config: options.Config = None,
) -> None:
    """List what this learner had trouble with, and what the next lecture will need that they read little."""
    from lector.connector.admin.classes import open_class
    from lector.connector.analytics.difficulties import difficulties
    from lector.connector.analytics.review import Reviewer
    from lector.connector.cli.output import notify, write_rows
    from lector.connector.cli.wiring import batch_runner
    from lector.connector.config.loader import load_settings
    from lector.connector.store.queries.matrix import stored_decks

    settings = load_settings(config)
    with batch_runner(db, settings) as runner, open_class(runner, course, roster, encoding) as opened:
        student = opened.index.one(learner)
        decks = sum(
            deck.position is not None for deck in stored_decks(opened.db, opened.course.number).values()
        )
        if after and after > decks:
            raise UsageError(f"--after must be at most {decks}, the number of this course's decks.")
        reviewer = Reviewer(opened.db, opened.course, after)
        first = difficulties(opened.db, opened.course, student.number)
    rows = [
        (
            one.topic,
            one.seconds,
            one.median_seconds,
            "; ".join(f"{reviewer.decks[s.deck].label} p. {s.page}" for s in one.slides),
            one.reason,
        )
        for one in reviewer.advice(student.number, top, first)
    ]
    header = ("topic", "seconds", "median_seconds", "slides", "reason")
    write_rows(header, rows, title=f"To review after lecture {reviewer.after}")
    if not rows:
        notify("Nothing to review: no topic that the next lecture is likely to need has had little time.")
