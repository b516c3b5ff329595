"""`lector process`: runs every stage once, on files."""

from pathlib import Path
from typing import Annotated

import typer

from lector.connector.cli import options
from lector.scoring.errors import UsageError

app = typer.Typer()


@app.command(rich_help_panel=options.READING)
def process(
    folder: options.Folder,
    events: Annotated[
        list[Path],
        typer.Argument(
            exists=True, dir_okay=False, help="JSON, JSON Lines, or a BookRoll log as CSV or .xlsx."
        ),
    ],
    db: options.Database = None,
    out: options.Statements = None,
    method: options.Method = None,
    lectures: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="CSV file of lecture times: start, end.")
    ] = None,
    roster: options.Roster = None,
    encoding: Annotated[
        str | None, typer.Option(help="Encoding of CSV files, such as cp932 (Shift_JIS).")
    ] = None,
    config: options.Config = None,
) -> None:
    """Count the reading in files, and write topic statements. Safe to repeat."""
    from lector.connector.analytics.roster import listed_apart, people
    from lector.connector.cli.wiring import batch_runner
    from lector.connector.config.loader import load_settings
    from lector.connector.offline.course_folder import no_decks
    from lector.connector.pipeline import batch_jobs
    from lector.connector.pipeline.ingest import files
    from lector.connector.pipeline.refresh.course_sources import folder_source
    from lector.connector.store.queries.courses import find_course

    settings = load_settings(config)
    materials = settings.materials.model_copy(update={"encoding": encoding or settings.materials.encoding})
    settings = settings.with_method(method).model_copy(update={"materials": materials})
    if out and out.resolve() in {path.resolve() for path in (*events, Path(settings.database(db)))}:
        raise UsageError("--out must be a file of its own, neither one of the events nor the store.")
    logs, tables = files.split_logs_and_lectures(events)
    tables += [lectures] if lectures else []
    source = files.SourceWithExtras(folder_source(folder, settings), settings, tables, roster)
    if not source.listing().decks:
        raise no_decks(folder)
    with batch_runner(db, settings, create=True) as runner:
        batch_jobs.process(runner, source.at_course_site(runner.store), logs, out)
        with runner.store.read() as connection:
            course = find_course(connection, source.listing().course.id)
            apart = listed_apart(people(connection, course.number)) if roster else 0
        if apart:
            runner.notify(
                f"Warning: {apart:,} of the roster's names read under another home page, and count as two "
                "learners each. Set learners.home_page to the one in the statements, and run this again."
            )
