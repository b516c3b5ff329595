"""Prints the tables on courses of docs/prerequisites.md, and exits 1 if a kind of edge that is shown fails.

`unit-prerequisites/` is model-labelled. It lists every unit of the shared courses as DECK.FIRST_PAGE, with
the units that explain a notion, method or example which it uses.
"""

import sys
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from lector.adapters.csv.table import read_table
from lector.scoring.prerequisites.units import (
    ACROSS_DECKS,
    WITHIN_DECK,
    find_unit_prerequisites,
    teaching_units,
)
from tests.benchmarks import units_data

RIGHT = 0.75
NEVER = float("inf")
THRESHOLDS = (0.5, 0.75, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6)


@cache
def unit_labels(course):
    rows = read_table(
        Path(__file__).with_name("unit-prerequisites") / f"{course}.csv", ("unit", "prerequisites")
    )
    return {row["unit"]: row["prerequisites"].split() for row in rows}


def is_right(course, prerequisite, unit):
    """Judge an edge by the labelled units that hold the middle pages of its two units."""
    labels = unit_labels(course)

    def labelled(ref):
        starts = [int(name.split(".")[1]) for name in labels if name.startswith(f"{ref.deck + 1}.")]
        return (
            f"{ref.deck + 1}.{max(page for page in starts if page <= (ref.first_page + ref.last_page) / 2)}"
        )

    return labelled(prerequisite) in labels[labelled(unit)]


def judged(courses, within=WITHIN_DECK, across=ACROSS_DECKS):
    """Return (course, whether in one deck, score, whether right) for each edge."""
    return [
        (
            name,
            edge.prerequisite.deck == edge.unit.deck,
            edge.score,
            is_right(name, edge.prerequisite, edge.unit),
        )
        for name, decks, matrix in courses
        for edge in find_unit_prerequisites(decks, matrix, within, across)
    ]


def left_out(edges):
    """Keep each author's edges above the lowest threshold at which 4 in 5 of the others' are right."""
    for author in {units_data.author_of(edge[0]) for edge in edges}:
        others = [edge for edge in edges if units_data.author_of(edge[0]) != author]
        enough = (t for t in THRESHOLDS if fmean([e[3] for e in others if e[2] >= t] or [0]) >= 0.8)
        least = next(enough, NEVER)
        yield from (e for e in edges if units_data.author_of(e[0]) == author and e[2] >= least)


def between_units(courses):
    shown = judged(courses)
    within, across = judged(courses, THRESHOLDS[0], NEVER), judged(courses, NEVER, THRESHOLDS[0])
    previous = [
        (name, first.deck == second.deck, 0, is_right(name, first, second))
        for name, decks, matrix in courses
        for (first, _), (second, _) in pairwise(teaching_units(decks, matrix))
    ]
    kinds = {
        "within a deck": [edge for edge in shown if edge[1]],
        "across decks": [edge for edge in shown if not edge[1]],
    }
    rows = kinds | {
        "all that are shown": shown,
        "within a deck, author left out": list(left_out(within)),
        "across decks, author left out": list(left_out(across)),
        "not shown: within a deck, weaker": [edge for edge in within if edge[2] < WITHIN_DECK],
        "not shown: across decks, weaker": [edge for edge in across if edge[2] < ACROSS_DECKS],
        "the previous unit": previous,
        "the previous unit, within a deck": [edge for edge in previous if edge[1]],
    }
    table("edges between units", rows)
    table("shown, by course", {name: [edge for edge in shown if edge[0] == name] for name, *_ in courses})
    return all(fmean(edge[-1] for edge in edges) >= RIGHT for edges in kinds.values())


def table(heading, rows):
    print(f"\n| {heading} | edges | right |\n|---|---|---|")
    for name, edges in rows.items():
        print(f"| {name} | {len(edges)} | {fmean([edge[-1] for edge in edges] or [0]):.0%} |")


if __name__ == "__main__":
    shared = [(name, decks, matrix) for name, decks, matrix, _ in units_data.shared_courses()]
    sys.exit(0 if between_units(shared) else 1)
