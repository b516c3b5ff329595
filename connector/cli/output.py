"""Writes data to standard output, and progress and messages to standard error."""

import csv
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bars
from rich.table import Table
from rich.text import Text

from lector.adapters.csv.cells import cell
from lector.scoring.progress import Progress

Rows = Iterable[Sequence[object]]


# Statements and slides may hold characters that would command a terminal.
_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)], "\N{REPLACEMENT CHARACTER}")


def notify(message: str) -> None:
    print(message.translate(_CONTROLS), file=sys.stderr)


def show(text: str) -> None:
    print(text.translate(_CONTROLS), flush=True)


def write_csv(header: Sequence[str], rows: Rows) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(header)
    writer.writerows([cell(value) for value in row] for row in rows)


def write_table(header: Sequence[str], rows: Rows, *, title: str | None = None) -> None:
    table = Table(title=title and Text(title, style="bold"), title_justify="left", box=box.SIMPLE_HEAD)
    for name in header:
        table.add_column(Text(name), overflow="fold")
    for row in rows:
        table.add_row(*(Text(_shown(value)) for value in row))
    Console().print(table)


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return cell(value, guard=False).translate(_CONTROLS)


def write_rows(header: Sequence[str], rows: Rows, *, title: str | None = None) -> None:
    """Write a table at a terminal, and CSV when piped."""
    if sys.stdout.isatty():
        write_table(header, rows, title=title)
    else:
        write_csv(header, rows)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Show one bar for each step that is reported, at a terminal only."""
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn())
    tasks: dict[str, TaskID] = {}
    hidden = not sys.stderr.isatty()
    with Bars(
        *columns, TimeElapsedColumn(), console=Console(stderr=True), transient=True, disable=hidden
    ) as bars:

        def report(step: str, done: int, total: int) -> None:
            if step not in tasks:
                tasks[step] = bars.add_task(step)
            bars.update(tasks[step], completed=done, total=total or None)

        yield report
