"""`lector export`: the store's tables as CSV."""

import typer

from lector.connector.cli import options

app = typer.Typer()
tables = typer.Typer(no_args_is_help=True)
app.add_typer(
    tables,
    name="export",
    help="Write times, rejected records and more as CSV.",
    rich_help_panel=options.READING,
)


@tables.command()
def slide_times(
    db: options.Database = None, course: options.CourseName = None, config: options.Config = None
) -> None:
    """Seconds for each learner, slide and day. A slide since removed has an empty page."""
    from lector.connector.cli.output import write_csv
    from lector.connector.cli.wiring import opened
    from lector.connector.store.queries.courses import chosen_courses
    from lector.connector.store.queries.times import SlideTime, slide_time_rows

    with opened(db, config) as (store, _), store.read() as view:
        chosen = chosen_courses(view, course)
        write_csv(SlideTime._fields, (row for one in chosen for row in slide_time_rows(view, one)))


@tables.command()
def topic_times(
    db: options.Database = None, course: options.CourseName = None, config: options.Config = None
) -> None:
    """Seconds for each learner, topic and day. An empty topic is unassigned time."""
    from lector.connector.cli.output import write_csv
    from lector.connector.cli.wiring import opened
    from lector.connector.store.queries.courses import chosen_courses
    from lector.connector.store.queries.times import TopicTime, topic_time_rows

    with opened(db, config) as (store, _), store.read() as view:
        chosen = chosen_courses(view, course)
        write_csv(TopicTime._fields, (row for one in chosen for row in topic_time_rows(view, one)))


@tables.command()
def unit_times(
    db: options.Database = None, course: options.CourseName = None, config: options.Config = None
) -> None:
    """Seconds for each learner, unit and day. An empty unit is time on pages that the deck does not have."""
    from lector.connector.cli.output import write_csv
    from lector.connector.cli.wiring import batch_runner, opened
    from lector.connector.pipeline.batch_jobs import require_units
    from lector.connector.store.outlines import courses_without_units
    from lector.connector.store.queries.courses import chosen_courses
    from lector.connector.store.queries.units import UnitTime, unit_time_rows

    with opened(db, config) as (store, settings):
        with store.read() as view:
            chosen, lacking = chosen_courses(view, course), courses_without_units(view)
        if any(one.number in lacking for one in chosen):
            with batch_runner(db, settings) as runner:
                require_units(runner)
        with store.read() as view:
            write_csv(UnitTime._fields, (row for one in chosen for row in unit_time_rows(view, one)))


@tables.command()
def preferences(
    db: options.Database = None, course: options.CourseName = None, config: options.Config = None
) -> None:
    """Each topic's share of a learner's reading in a week. An empty topic is unassigned time."""
    from lector.connector.analytics.preferences import COLUMNS, preference_rows
    from lector.connector.cli.output import write_csv
    from lector.connector.cli.wiring import opened
    from lector.connector.store.queries.courses import chosen_courses

    with opened(db, config) as (store, _), store.read() as view:
        chosen = chosen_courses(view, course)
        write_csv(COLUMNS, (row for one in chosen for row in preference_rows(view, one)))


@tables.command()
def quiz_results(
    db: options.Database = None, course: options.CourseName = None, config: options.Config = None
) -> None:
    """For each student and unit: whether they read it, and how they did on its quiz questions."""
    _write_quiz_table("quiz-results", db, course, config)


@tables.command()
def questions(
    db: options.Database = None, course: options.CourseName = None, config: options.Config = None
) -> None:
    """The quiz questions, with their texts, units and topics, and how many got each right."""
    _write_quiz_table("questions", db, course, config)


@tables.command()
def answers(
    db: options.Database = None, course: options.CourseName = None, config: options.Config = None
) -> None:
    """Whether each student's last answer to each quiz question was right."""
    _write_quiz_table("answers", db, course, config)


def _write_quiz_table(
    name: str, db: options.Database, course: options.CourseName, config: options.Config
) -> None:
    from lector.connector.analytics.quiz_tables import QUIZ_TABLES
    from lector.connector.analytics.scope import scope_of
    from lector.connector.cli.output import write_csv
    from lector.connector.cli.wiring import opened
    from lector.connector.store.queries.courses import chosen_courses

    header, rows = QUIZ_TABLES[name]
    with opened(db, config) as (store, _), store.read() as view:
        chosen = chosen_courses(view, course)
        write_csv(header, (row for one in chosen for row in rows(view, scope_of(view, one, None))))


@tables.command()
def rejected(db: options.Database = None, config: options.Config = None) -> None:
    """The records that could not be used, and why."""
    from lector.connector.cli.output import write_csv
    from lector.connector.cli.wiring import opened
    from lector.connector.store.queries.status import rejected_rows

    with opened(db, config) as (store, _), store.read() as view:
        write_csv(("source", "reason", "record"), rejected_rows(view))


@tables.command()
def refused(db: options.Database = None, config: options.Config = None) -> None:
    """Our statements that a sink refused, with its error message."""
    from lector.connector.cli.output import write_csv
    from lector.connector.cli.wiring import opened
    from lector.connector.store.queries.status import refused_rows

    with opened(db, config) as (store, _), store.read() as view:
        write_csv(("sink", "id", "reason", "statement"), refused_rows(view))
