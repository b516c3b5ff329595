"""Prints the tables of docs/units.md, and exits 1 if a target is missed.

Arguments choose among the parts `results`, `fit`, `signals` and `stability`.
"""

import random
import sys
from dataclasses import replace
from statistics import fmean

import numpy as np

from lector.scoring.units.cuts import FITTED
from lector.scoring.units.frames import frames_of
from lector.scoring.units.pipeline import unit_starts
from tests.benchmarks import units_data, units_fit

WITHOUT_CONTENTS, OVER_EQUAL_CUTS = 0.75, 0.15


def matches(found, true):
    """Count the starts that lie within one page of a true one. Each true start is used once."""
    left = list(true)
    for page in found:
        if near := [one for one in left if abs(one - page) <= 1]:
            left.remove(near[0])
    return len(true) - len(left)


def f1_by_course(decks, starts):
    scores = {}
    for course in dict.fromkeys(one.course for one in decks):
        pairs = [
            (found, one.starts) for one, found in zip(decks, starts, strict=True) if one.course == course
        ]
        scores[course] = 2 * sum(matches(*pair) for pair in pairs) / sum(len(a) + len(b) for a, b in pairs)
    return scores


def means(decks, scores):
    """Return the mean over the courses with their authors' sections, and over the model-labelled ones."""
    kinds = {one.course: one.by_author for one in decks}
    return [fmean(scores[course] for course in kinds if kinds[course] == kind) for kind in (True, False)]


def left_out(decks, without=()):
    """Return, by author, the coefficients fitted on the other authors' decks."""
    plain = [one.without_marks() for one in decks]
    authors = {one.author for one in plain}
    return {
        author: units_fit.fit([one for one in plain if one.author != author], without) for author in authors
    }


def cut(one, coefficients):
    frames = frames_of(one.deck.slides)
    return list(unit_starts(one.deck.sections, frames, one.vectors, coefficients[one.author]))[1:]


def equal_cuts(one, count):
    return [1 + round(len(one.deck.slides) * part / (count + 1)) for part in range(1, count + 1)]


def results(decks):
    fitted, plain = left_out(decks), [one.without_marks() for one in decks]
    versions = {
        "as it is": decks,
        "no bookmarks or sections": [one.without_contents() for one in decks],
        "no marks": plain,
        "no marks, no encoder": [replace(one, vectors=None) for one in plain],
    }
    starts = {name: [cut(one, fitted) for one in some] for name, some in versions.items()}
    columns = {name: f1_by_course(some, starts[name]) for name, some in versions.items()}
    for name, counted in (
        ("as many as ours", starts["no marks"]),
        ("the true number", [d.starts for d in plain]),
    ):
        equal = [equal_cuts(one, len(pages)) for one, pages in zip(plain, counted, strict=True)]
        columns[f"equal cuts, {name}"] = f1_by_course(plain, equal)
    summary = [means(decks, scores) for scores in columns.values()]
    rows = {course: [scores[course] for scores in columns.values()] for course in columns["as it is"]}
    rows |= dict(
        zip(("mean, authors' sections", "mean, model-labelled"), zip(*summary, strict=True), strict=True)
    )
    table(("F1", *columns), rows)
    print(f"\nNo marks: {sum(map(len, starts['no marks']))} starts for {sum(len(d.starts) for d in plain)}.")
    _, stripped, bare, _, *equal = rows["mean, authors' sections"]
    return stripped >= WITHOUT_CONTENTS and bare >= max(equal) + OVER_EQUAL_CUTS


def fit(decks):
    print(units_fit.fit([one.without_marks() for one in decks]))
    return True


def signals(decks):
    plain = [one.without_marks() for one in decks]

    def figures(without):
        fitted = left_out(decks, without)
        return means(plain, f1_by_course(plain, [cut(one, fitted) for one in plain]))

    whole = figures(())
    gains = {name: [a - b for a, b in zip(whole, figures([name]), strict=True)] for name in FITTED}
    table(("F1 gained from", "authors' sections", "model-labelled"), gains)
    return True


def stability(decks):
    """Delete a slide at random, five times for each deck without marks, and count the starts that stay."""
    chance, stayed = random.Random(0), []
    for one in map(units_data.Outlined.without_marks, decks):
        before, slides = cut(one, {one.author: FITTED}), one.deck.slides
        for gone in chance.sample(range(1, len(slides)), 5):
            deck = replace(one.deck, slides=slides[:gone] + slides[gone + 1 :])
            shorter = replace(one, deck=deck, vectors=np.delete(one.vectors, gone, axis=0))
            after = cut(shorter, {one.author: FITTED})
            stayed += [page - (page > gone + 1) in after for page in before]
    print(f"\nAfter one slide is deleted, {fmean(stayed):.0%} of the starts stay where they were.")
    return True


def table(header, rows):
    print(f"\n| {' | '.join(header)} |\n|" + "---|" * len(header))
    for name, figures in rows.items():
        print(f"| {name} | {' | '.join(f'{figure:.2f}' for figure in figures)} |")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (results, fit, signals, stability)}
    known = list(units_data.outlined(units_data.shared_courses()))
    met = [parts[name](known) for name in sys.argv[1:] or parts]
    sys.exit(0 if all(met) else 1)
