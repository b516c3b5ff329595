"""`lector simulate`: seeded reading of a course folder, with the true times beside it."""

from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer

from lector.connector.cli import options
from lector.scoring.errors import UsageError

app = typer.Typer()

SimulatedDialect = Literal["ebook", "bookroll", "bookroll-csv", "h5p"]


@app.command(rich_help_panel=options.READING)
def simulate(
    folder: options.Folder,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write JSON Lines or CSV here; .gz compresses.")
    ] = None,
    topic: Annotated[str | None, typer.Option(help="Send to this Kafka topic instead.")] = None,
    truth: Annotated[
        Path | None, typer.Option(dir_okay=False, help="The true times; by default NAME.truth.csv.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed and start give the same reading.")] = 1,
    learners: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many learners read.")] = 30,
    days: Annotated[int, typer.Option(min=1, max=3660, help="For how many days.")] = 7,
    start: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="The first day; by default the course's, or DAYS ago."),
    ] = None,
    pace: Annotated[Literal["skim", "lecture"], typer.Option(help="About 6 or 60 s a page.")] = "lecture",
    dialect: Annotated[
        SimulatedDialect | None,
        typer.Option(help="The reader to imitate; by default ebook, or CSV for a .csv file."),
    ] = None,
    config: options.Config = None,
    quizzes: Annotated[
        bool, typer.Option("--quizzes", help="Add the answers to a quiz on each deck.")
    ] = False,
    grades: Annotated[Path | None, typer.Option(dir_okay=False, help="Write final grades here.")] = None,
) -> None:
    """Simulate reading of a course folder, and write the true times beside it."""
    from lector.adapters.event_files import is_table
    from lector.connector.cli.output import notify
    from lector.connector.cli.wiring import course_folders
    from lector.connector.config.clock import system_clock
    from lector.connector.offline import simulation
    from lector.scoring.simulation.quizzes import quiz_on
    from lector.scoring.simulation.students import grades_of

    if (out is None) == (not topic):
        raise UsageError("Give either --out FILE or --topic NAME.")
    to_table = out is not None and is_table(out)
    dialect = dialect or ("bookroll-csv" if to_table else "ebook")
    if (dialect == "bookroll-csv") != to_table:
        raise UsageError("--dialect bookroll-csv, and no other, goes with an --out that ends in .csv.")
    truth = truth or _beside(out or Path(f"{topic}.jsonl"))
    files = [path.resolve() for path in (out, truth, grades) if path]
    if len(set(files)) < len(files):
        raise UsageError("Two of --out, --truth and --grades name the same file.")
    if quizzes and to_table:
        raise UsageError("--quizzes needs statements, which a CSV file cannot hold.")
    with course_folders(config) as folders:
        course, decks = folders.read(folder)
        span = simulation.past_span(course.calendar, start.date() if start else None, days, system_clock())
        reading = simulation.simulate_course(
            course, decks, span, learners=learners, seed=seed, pace=pace, dialect=dialect
        )
        simulation.write_truth(reading, course, truth, folders.progress)
        events = simulation.EventsWithProgress(reading, folders.progress)
        asked = {deck.name: quiz_on(deck) for deck in decks}
        answers = simulation.quiz_statements(reading, asked) if quizzes else iter(())
        if grades:
            simulation.write_grades(grades_of(reading.learners, seed), grades)
        if out:
            simulation.write_reading(events, out, dialect, course.calendar.time_zone, answers)
        elif topic:
            from lector.adapters.kafka.producer import produce

            produce(folders.settings.kafka, topic, chain(simulation.keyed(events, dialect), answers))
    notify(f"Wrote {events.count:,} simulated events to {out or topic}, and the true times to {truth}.")


def _beside(out: Path) -> Path:
    return out.with_name(f"{Path(out.name.removesuffix('.gz')).stem}.truth.csv")
