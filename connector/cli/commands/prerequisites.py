"""`lector prerequisites`: which topic builds on which."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lector.connector.cli import options
from lector.connector.cli.output import notify, write_rows
from lector.scoring.errors import UsageError

if TYPE_CHECKING:
    from collections.abc import Iterable

    from lector.scoring.prerequisites.graph import Prerequisite

app = typer.Typer()


@app.command(rich_help_panel=options.ANALYSES)
def prerequisites(
    folder: Annotated[
        Path | None, typer.Argument(metavar="DIR", exists=True, file_okay=False, help="A course folder.")
    ] = None,
    method: Annotated[str, typer.Option(help="breadth or poincare.")] = "breadth",
    top: Annotated[int, typer.Option(min=2, max=300, help="How many topics the small graph may have.")] = 30,
    picture: options.Picture = None,
    cooccurrences: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="In place of DIR, CSV id1,id2,weight: score all pairs."
        ),
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="CSV id,label: the names of those ids.")
    ] = None,
    encoding: options.Encoding = "utf-8",
    config: options.Config = None,
) -> None:
    """List which topic builds on which."""
    from lector.scoring.prerequisites.methods import check_method

    check_method(method)
    if folder and not (cooccurrences or labels):
        _of_course(folder, config, method, top, picture)
    elif cooccurrences and not folder:
        _of_graph(cooccurrences, labels, encoding, method, top, picture)
    else:
        raise UsageError(
            "Give either a course folder, or --cooccurrences FILE with or without --labels FILE."
        )


def _of_course(folder: Path, config: Path | None, method: str, top: int, picture: Path | None) -> None:
    from lector.connector.cli.wiring import course_folders
    from lector.scoring.prerequisites.course import find_prerequisites

    with course_folders(config) as folders:
        course, decks = folders.read(folder)
        matrix = folders.matrix(course, decks)
    edges = find_prerequisites(decks, matrix, method=method, top=top)
    if not edges:
        notify("No prerequisites were found: no topic's name or slides use an earlier topic.")
    if picture:
        _draw(edges, picture)
    _write(edges)


def _of_graph(
    cooccurrences: Path, labels: Path | None, encoding: str, method: str, top: int, picture: Path | None
) -> None:
    from lector.adapters.csv.graph import read_graph
    from lector.scoring.prerequisites.methods import METHODS, ranked_pairs, small_graph

    graph = read_graph(cooccurrences, labels, encoding=encoding)
    scores = METHODS[method](graph)
    if picture:
        _draw(small_graph(graph, scores, top), picture)
    _write(ranked_pairs(graph.ids, scores))


def _draw(edges: "list[Prerequisite]", picture: Path) -> None:
    from lector.adapters.charts.graph import draw_graph

    picture.write_text(draw_graph(edges), encoding="utf-8")
    notify(f"Wrote {picture}.")


def _write(edges: "Iterable[Prerequisite]") -> None:
    rows = ((edge.prerequisite, edge.topic, float(f"{edge.score:.8g}")) for edge in edges)
    write_rows(("prerequisite", "topic", "score"), rows)
