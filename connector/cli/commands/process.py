"""`lector process`: the four stages once, from files."""

from pathlib import Path
from typing import Annotated

import typer

from lector.connector.cli import options
from lector.scoring.errors import LectorError, UsageError

app = typer.Typer()


@app.command(rich_help_panel=options.READING)
def process(
    folder: options.Folder,
    events: Annotated[
        list[Path],
        typer.Argument(exists=True, dir_okay=False, help="JSON, JSON Lines or BookRoll CSV; also gzipped."),
    ],
    db: options.Database = None,
    out: options.Statements = None,
    method: options.Method = None,
    lectures: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="CSV file of lecture times: start, end.")
    ] = None,
    roster: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="CSV file of members: userid, role, group."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="Encoding of CSV files, such as cp932 (Shift_JIS).")
    ] = None,
    config: options.Config = None,
) -> None:
    """Count the reading in files, and write topic statements. Safe to repeat."""
    from lector.connector import processing
    from lector.connector.cli import stores
    from lector.connector.cli.modelling import with_method
    from lector.connector.cli.output import progress_bars, say
    from lector.connector.folders import no_decks
    from lector.connector.once import Once
    from lector.connector.settings import load_settings
    from lector.connector.sources import folder_source
    from lector.connector.stages.refresh.stage import Failure
    from lector.connector.store.opening import open_store

    settings = load_settings(config)
    materials = settings.materials.model_copy(update={"encoding": encoding or settings.materials.encoding})
    settings = settings.model_copy(
        update={"model": with_method(settings.model, method), "materials": materials}
    )
    if out and out.resolve() in {Path(path).resolve() for path in (*events, settings.database(db))}:
        raise UsageError("--out must be a file of its own, neither one of the events nor the store.")
    logs, tables = processing.sort_out(events)
    tables += [lectures] if lectures else []
    source = processing.Supplemented(folder_source(folder, settings), settings, tables, roster)
    listing = source.listing()
    if not listing.decks:
        raise no_decks(folder)
    problems: list[str] = []
    with open_store(settings.database(db), create=True) as store, progress_bars() as progress:
        once = Once(store, settings, progress)
        if once.adopt_settings():
            say("The new reading rule counts from now; `lector restate --rule` applies it to the past.")
        results = once.refresh([source])
        if failure := next((result for result in results if isinstance(result, Failure)), None):
            raise failure.error
        stores.say_updates(results)
        zone = listing.course.calendar.time_zone
        stores.say_tally(once.ingest(processing.outcomes_in(logs, settings, zone, problems)))
        stores.finish(once, out)
    if problems:
        raise LectorError("\n".join(problems))
