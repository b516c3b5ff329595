"""Prerequisites between units, and the review advice that draws on them."""

from dataclasses import replace
from itertools import accumulate, pairwise, product
from string import ascii_lowercase

import pytest

from lector.scoring.matrix import Matrix, Unit
from lector.scoring.prerequisites.units import find_unit_prerequisites
from lector.scoring.review.needed_topics import find_needs
from tests.scoring.prerequisites.test_course import course

TIDES = ["moon", "gravity", "orbit"] * 3
USES_TIDES = ["harbour: moon, gravity and orbit"] * 6
OTHERS = {word.title(): [word] * 4 for word in ("glacier", "volcano", "desert", "forest", "river")}


def outlined(*lectures):
    """Each lecture gives its units' slides by name. It gets a cover, and each slide a word of its own."""
    words = map("".join, product(ascii_lowercase, repeat=2))
    texts, units = [], []
    for runs in lectures:
        texts.append(["", *(f"{text}: x{next(words)}x" for run in runs.values() for text in run)])
        bounds = pairwise([0, *(1 + count for count in accumulate(map(len, runs.values())))])
        units.append(tuple(Unit(end + 1, last, name) for name, (end, last) in zip(runs, bounds, strict=True)))
    decks, matrix = course(*texts)
    return decks, replace(matrix, units=tuple(units))


def edges(*lectures):
    return {
        (e.prerequisite.name, e.unit.name): e.topics for e in find_unit_prerequisites(*outlined(*lectures))
    }


def test_a_unit_builds_on_the_one_whose_topics_it_uses_and_not_on_its_neighbour():
    found = edges({"Tides": TIDES, **OTHERS}, {"Ports": USES_TIDES})
    assert found == {("Tides", "Ports"): ("gravity", "moon", "orbit")}


def test_an_edge_across_decks_needs_more_evidence():
    ports = {"Ports": ["harbour: moon"] * 6}
    assert list(edges({"Tides": TIDES, **OTHERS, **ports})) == [("Tides", "Ports")]
    assert edges({"Tides": TIDES, **OTHERS}, ports) == {}


def test_the_unit_that_first_taught_a_topic_is_the_prerequisite():
    found = edges({"Tides": TIDES, **OTHERS}, {"Again": TIDES[:3] + ["wave"] * 5}, {"Ports": USES_TIDES})
    assert [first for first, second in found if second == "Ports"] == ["Tides"]


@pytest.mark.parametrize("name", ["Summary", "まとめ", "Literatur"])
def test_a_summary_has_no_edge(name):
    assert edges({"Tides": TIDES, **OTHERS, name: USES_TIDES}) == {}


def test_a_course_without_units_or_slides_has_no_edge():
    assert find_unit_prerequisites(*course(TIDES, USES_TIDES)) == []
    assert find_unit_prerequisites([], Matrix((), ())) == []


@pytest.mark.parametrize(
    ("after", "withheld", "needed_for"), [(2, (), "Ports"), (3, (), "Ports"), (1, (), None), (2, (2,), None)]
)
def test_advice_names_a_unit_that_is_near_and_open(after, withheld, needed_for):
    others = {name: run * 9 for name, run in OTHERS.items()}
    decks, matrix = outlined({"Tides": TIDES}, others, {"Ports": USES_TIDES})
    needs = find_needs(decks, matrix, [], find_unit_prerequisites(decks, matrix), after, withheld)
    assert {need.topic: need.needed_for for need in needs}.get("gravity") == needed_for
