"""`lector backfill`: a past term, from an LRS or from files."""

from pathlib import Path
from typing import Annotated

import typer

from lector.connector.cli import options
from lector.scoring.errors import LectorError, UsageError

app = typer.Typer()


@app.command(rich_help_panel=options.SERVICE)
def backfill(
    files: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, dir_okay=False, help="Files to take instead of the LRS."),
    ] = None,
    since: Annotated[str | None, typer.Option("--from", "--since", help="The first day to fetch.")] = None,
    until: Annotated[
        str | None, typer.Option("--to", "--until", help="The last day; by default today.")
    ] = None,
    db: options.Database = None,
    config: options.Config = None,
) -> None:
    """Count a past term for all the settings' courses, and send its statements. Safe to repeat."""
    from contextlib import closing

    from lector.connector.cli import batch
    from lector.connector.cli.output import progress_bars, say
    from lector.connector.config.loader import load_settings
    from lector.connector.pipeline.batch import BatchRunner
    from lector.connector.pipeline.ingest import backfill as backfilling
    from lector.connector.pipeline.ingest.files import records_in
    from lector.connector.pipeline.refresh.course_sources import CourseSources
    from lector.connector.pipeline.sinks import configured_sinks
    from lector.connector.store.migrate import open_store

    if bool(files) == bool(since) or (files and until):
        raise UsageError("Give either --from DAY, to fetch from the LRS, or files.")
    settings = load_settings(config)
    problems: list[str] = []
    if files:
        outcomes = records_in(files, settings, settings.time_zone, problems)
    else:
        outcomes = backfilling.records_between(settings, since or "", until)
    with open_store(settings.database(db), create=True) as store, progress_bars() as progress:
        runner = BatchRunner(store, settings, progress)
        runner.apply_settings()
        batch.say_tally(runner.ingest(outcomes, "backfill"))
        with closing(CourseSources(settings)) as places:
            sources, unreachable = places.discover()
            problems += unreachable + batch.say_updates(runner.refresh(sources))
        batch.finish(runner, None)
        for sink in configured_sinks(settings):
            try:
                say(f"Sent {runner.publish(sink):,} statements to the {sink.name} sink.")
            except LectorError as error:
                problems.append(str(error))
    if problems:
        raise LectorError("\n".join(problems))
