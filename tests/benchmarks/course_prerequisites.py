"""Prints the tables on courses of docs/prerequisites.md, and exits 1 if a kind of edge that is shown fails.

`unit-prerequisites/` is model-labelled. It lists every unit of the shared courses as DECK.FIRST_PAGE, with
the units that explain a notion, method or example which it uses. `topic-prerequisites/` holds
model-labelled pairs of topics. An edge between topics that has no label is counted, but not judged.
"""

import sys
from collections import defaultdict
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from lector.adapters.csv.table import read_table
from lector.scoring.prerequisites.course import find_prerequisites, topic_pairs
from lector.scoring.prerequisites.graph import prune
from lector.scoring.prerequisites.methods import DEFAULT
from lector.scoring.prerequisites.units import (
    ACROSS_DECKS,
    WITHIN_DECK,
    find_unit_prerequisites,
    teaching_units,
)
from lector.scoring.topics.normalize import topic_key
from tests.benchmarks import units_data

RIGHT = 0.75
TOP = 30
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


@cache
def topic_labels(course):
    path = Path(__file__).with_name("topic-prerequisites") / f"{course}.csv"
    rows = read_table(path, ("prerequisite", "topic", "right"))
    return {(topic_key(row["prerequisite"]), topic_key(row["topic"])): row["right"] == "yes" for row in rows}


def topic_edges(decks, matrix):
    """Return each kind's edges, as pairs of phrases."""
    pairs = topic_pairs(decks, matrix, DEFAULT, TOP)

    def edges(top):
        return {(one.prerequisite, one.topic) for one in find_prerequisites(decks, matrix, top=top)}

    def is_named(edge):
        return pairs.named[pairs.phrases.index(edge[1]), pairs.phrases.index(edge[0])]

    shown = edges(TOP)
    main = (matrix.topics_of(unit.deck, unit)[:1] for unit, _ in teaching_units(decks, matrix))
    leading = [matrix.topics[topic].phrase for best in main for topic, _ in best]
    nearby = prune(pairs.phrases, pairs.scores * ~(pairs.named | pairs.used))
    return {
        "named": set(filter(is_named, shown)),
        "used": {edge for edge in shown if not is_named(edge)},
        f"both kinds, among {2 * TOP} topics: the further edges": edges(2 * TOP) - shown,
        "not shown: taught nearby": {(one.prerequisite, one.topic) for one in nearby},
        "the previous unit's main topic": {pair for pair in pairwise(leading) if pair[0] != pair[1]},
    }


def between_topics(courses):
    kinds = defaultdict(list)
    for name, decks, matrix in courses:
        for kind, edges in topic_edges(decks, matrix).items():
            kinds[kind] += [topic_labels(name).get(tuple(map(topic_key, edge))) for edge in edges]
    print("\n| edges between topics | edges | labelled | right |\n|---|---|---|---|")
    shares = {}
    for kind, labels in kinds.items():
        known = [label for label in labels if label is not None]
        shares[kind] = fmean(known or [0])
        print(f"| {kind} | {len(labels)} | {len(known)} | {shares[kind]:.0%} |")
    return min(shares["named"], shares["used"]) >= RIGHT


def table(heading, rows):
    print(f"\n| {heading} | edges | right |\n|---|---|---|")
    for name, edges in rows.items():
        print(f"| {name} | {len(edges)} | {fmean([edge[-1] for edge in edges] or [0]):.0%} |")


if __name__ == "__main__":
    shared = [(name, decks, matrix) for name, decks, matrix, _ in units_data.shared_courses()]
    sys.exit(0 if all([between_units(shared), between_topics(shared)]) else 1)
