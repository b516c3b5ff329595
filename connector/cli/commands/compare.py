"""`lector compare`: how grade groups differ in their reading."""

import sys
from typing import TYPE_CHECKING

import typer

from lector.connector.cli import options

if TYPE_CHECKING:
    from lector.connector.analytics.finished_course import GradeComparison
    from lector.scoring.preferences.comparison import Difference

app = typer.Typer()

_COLUMNS = ("week", "in_class", "groups", "topic", "fdr", "p", "p_adjusted")
_SHOWN, _DRAWN = 20, 4


@app.command(rich_help_panel=options.ANALYSES)
def compare(
    db: options.Database = None,
    grades: options.GradesFile = None,
    picture: options.Picture = None,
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
    """Compare grade groups on each topic and week. An empty topic is total reading time."""
    from lector.adapters.charts.distributions import draw_distributions
    from lector.connector.admin.classes import grading_of, open_class
    from lector.connector.cli.output import notify, write_csv, write_table
    from lector.connector.cli.wiring import batch_runner
    from lector.connector.config.loader import load_settings

    settings = load_settings(config)
    grading = grading_of(settings.grades, pass_mark, out_of, best, failing, order)
    with batch_runner(db, settings) as runner, open_class(runner, course, roster, encoding) as opened:
        found = opened.with_grades(grades, encoding, grading).compare(runner.progress)
    clearest = sorted(found.differences, key=lambda one: one.p)
    if sys.stdout.isatty():
        title = f"The clearest of {len(clearest):,} differences; pipe the output for all, as CSV"
        write_table(_COLUMNS, (_row(found, one, "(total time)") for one in clearest[:_SHOWN]), title=title)
    else:
        write_csv(_COLUMNS, (_row(found, one, "") for one in found.differences))
    for note in found.notes:
        notify(note)
    sure = sum(one.p_adjusted < 0.05 for one in clearest)
    notify(
        f"{sure or 'None'} of {len(clearest):,} differences hold after correction (p_adjusted below 0.05)."
    )
    if picture:
        drawn = [one for one in clearest if one.column >= 0][:_DRAWN] or clearest[:1]
        picture.write_text(draw_distributions(drawn, found.differences, found.topics), encoding="utf-8")
        notify(f"Wrote {picture}.")


def _row(found: "GradeComparison", one: "Difference", total: str) -> tuple[object, ...]:
    topic = found.topics[one.column] if one.column >= 0 else total
    figures = (float(f"{figure:.6g}") for figure in (one.fdr, one.p, one.p_adjusted))
    return one.period.week, one.period.in_class, "-".join(one.contrast.names), topic, *figures
