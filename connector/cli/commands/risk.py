"""`lector risk`: early warning."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lector.connector.cli import options

if TYPE_CHECKING:
    from lector.connector.analytics.at_risk import CourseRisk
    from lector.connector.analytics.finished_course import TrainingResult

app = typer.Typer()
steps = typer.Typer(no_args_is_help=True)
app.add_typer(
    steps,
    name="risk",
    help="Learn from a finished course who fails, and list the at-risk students.",
    rich_help_panel=options.ANALYSES,
)

_FIGURES = ("week", "auc", "auc_low", "auc_high", "baseline_auc", "default_auc", "brier", "brier_by_chance")
_BY_DEFAULT = (
    "The ranks come from the default model. It gives no probability, since it was learnt at one distance "
    "university (the Open University, UK)."
)
_UNUSED = {
    "chance": "it was no better than chance for this week",
    "overlap": "it rests on other topics than this class has read",
    "few_students": "this class is too small for it",
}


@steps.command()
def train(
    db: options.Database = None,
    grades: options.GradesFile = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write JSON, with calibration.")] = False,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Also write the model to this JSON file.")
    ] = None,
    course: options.CourseName = None,
    roster: options.Roster = None,
    pass_mark: options.PassMark = None,
    out_of: options.OutOf = 100,
    best: options.Best = None,
    order: options.Order = None,
    failing: options.Failing = None,
    encoding: options.Encoding = "utf-8",
    config: options.Config = None,
) -> None:
    """Learn from a finished course, week by week, and keep the model in the store."""
    import msgspec

    from lector.connector.admin.classes import grading_of, open_class
    from lector.connector.cli.output import notify, write_rows
    from lector.connector.cli.wiring import batch_runner
    from lector.connector.config.loader import load_settings

    settings = load_settings(config)
    grading = grading_of(settings.grades, pass_mark, out_of, best, failing, order)
    with (
        batch_runner(db, settings) as runner,
        open_class(runner, course, roster, encoding, active=True) as opened,
    ):
        finished = opened.with_grades(grades, encoding, grading)
        trained = opened.train_and_save(finished)
    if as_json:
        report = _report(trained) | {"warnings": finished.grades.notes + trained.notes}
        print(msgspec.json.format(msgspec.json.encode(report)).decode())
    else:
        rows = ([getattr(week, name) for name in _FIGURES] for week in trained.weeks)
        write_rows(_FIGURES, rows, title=f"{trained.failed:,} of {trained.students:,} students failed")
    for note in trained.notes:
        notify(note)
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(msgspec.json.format(msgspec.json.encode(trained.model)))
        notify(f"Wrote {out}.")


@steps.command()
def score(
    db: options.Database = None,
    course: options.CourseName = None,
    model: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="From `train --out`; by default the best in the store."
        ),
    ] = None,
    week: Annotated[int | None, typer.Option(min=1, max=520, help="As of this week's end.")] = None,
    roster: options.Roster = None,
    encoding: options.Encoding = "utf-8",
    config: options.Config = None,
) -> None:
    """Rank every student of a course, the most urgent first, with the reasons."""
    from lector.connector.admin.classes import open_class
    from lector.connector.analytics.at_risk import assess
    from lector.connector.analytics.risk_models import read_model
    from lector.connector.cli.output import notify, write_csv, write_table
    from lector.connector.cli.wiring import batch_runner
    from lector.connector.config.loader import load_settings
    from lector.scoring.calendar import from_us

    given = read_model(model) if model else None
    settings = load_settings(config)
    with (
        batch_runner(db, settings) as runner,
        open_class(runner, course, roster, encoding, active=True) as opened,
    ):
        found = assess(opened.db, opened.course, settings, students=opened.students, model=given, week=week)
    until = found.data_until.isoformat() if found.data_until else None
    header = ("learner", "status", "probability", "reasons")
    rows = [
        (one.rank, one.student.learner, one.status, one.probability, ". ".join(map(str, one.reasons)))
        for one in found.students
    ]
    if sys.stdout.isatty():
        write_table(("rank", *header), rows, title=until and f"Week {found.week}, with data up to {until}")
    else:
        write_csv((*header, "week", "data_until", "rank"), ((*row, found.week, until, n) for n, *row in rows))
    notify(_basis(found))
    if found.model and found.model.course == opened.course.id:
        notify("The model was learnt from a course with this id. On the same students it looks too good.")
    now = from_us(runner.store.clock())
    age = now - (found.data_until or now)
    if not found.doubt and age.total_seconds() > settings.risk.stale_after_s:
        notify(f"Warning: the data ends {age.days:,} days ago. This is how things stood then, not today.")
    if not any(student.enrolled for student in opened.students):
        notify("No roster is known, so students who never came are missing; give --roster FILE.")


def _report(trained: "TrainingResult") -> dict[str, object]:
    return {
        "course": trained.model.course,
        "students": trained.students,
        "failed": trained.failed,
        "weeks": trained.weeks,
    }


def _basis(found: "CourseRisk") -> str:
    from lector.scoring.risk.reasons import Reason

    if found.doubt:
        return f"Nobody can be judged: {Reason(found.doubt)}."
    if not (use := found.model):
        return f"No earlier offering has been learnt from. {_BY_DEFAULT}"
    basis = (
        f"The model is of week {use.week} of {use.course}. Overlap: {use.shared} of its {use.topics} topics."
    )
    return f"{basis} It is not used: {_UNUSED[use.unused]}. {_BY_DEFAULT}" if use.unused else basis
