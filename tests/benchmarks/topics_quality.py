"""Prints the quality tables of docs/models.md, and exits 1 if the default method misses a target.

Arguments choose among the parts `fit`, `methods`, `peers`, `signals` and `stability`.
The encoder is `model.name`.
"""

import sys
from functools import cached_property
from statistics import fmean

from lector.connector.config.loader import load_settings
from lector.connector.offline import evaluation
from lector.connector.pipeline.refresh.build_matrix import build_matrix, open_encoder
from lector.scoring.topics.methods.lector.scores import FITTED
from tests.benchmarks import topics_data, topics_fit

LEFT_OUT = "lector, author left out"
COLUMNS = (*evaluation.COLUMNS[2:], "further slides", "topics in 100 pages", "topics a page")
COURSE_F15, MEAN_F, SLIDE_F3, FURTHER, IN_100_PAGES, A_PAGE = 2, 4, 5, 6, 7, 8


class Bench:
    def __init__(self):
        self.settings = load_settings(None)
        self.encoder = topics_fit.Remembering(open_encoder(self.settings.model, self.settings.cache_dir))
        self.courses = topics_data.shared_courses()
        self.further = [topics_data.with_further_labels(course) for course in self.courses]

    @cached_property
    def prose(self):
        return [topics_fit.prepare(manual, manual.name, self.encoder) for manual in topics_data.manuals()]

    @cached_property
    def examples(self):
        return [
            topics_fit.prepare(course, topics_data.author_of(course), self.encoder, further.labels)
            for course, further in zip(self.courses, self.further, strict=True)
        ]

    def matrix(self, decks, method="lector"):
        options = evaluation.variant(self.settings, method)
        return build_matrix(decks, options, cache_dir=self.settings.cache_dir)

    def left_out(self, examples, without=()):
        return topics_fit.left_out(examples, self.examples + self.prose, self.encoder, without)

    def rows(self, matrices):
        """Return each course's figures of `COLUMNS`."""
        return [
            (*course.figures(matrix), further.figures(matrix)[SLIDE_F3], *counts(matrix))
            for course, further, matrix in zip(self.courses, self.further, matrices, strict=True)
        ]

    def row(self, matrices):
        columns = zip(*self.rows(matrices), strict=True)
        return [fmean(figure for figure in column if figure is not None) for column in columns]


def counts(matrix):
    pages = [row for deck in matrix.weights for row in deck]
    return 100 * len(matrix.topics) / len(pages), fmean(map(len, pages))


def table(header, rows):
    print(f"\n| {' | '.join(header)} |\n|" + "---|" * len(header))
    for name, figures in rows:
        print(f"| {name} | {' | '.join('' if f is None else f'{f:.1f}' for f in figures)} |", flush=True)


def fit(bench):
    print(f"\n{topics_fit.fit(bench.examples + bench.prose, bench.encoder)}")
    matrices = bench.left_out(bench.examples)
    rows = zip((course.name for course in bench.courses), bench.rows(matrices), strict=True)
    mean = bench.row(matrices)
    table(("course", *COLUMNS), [*rows, (LEFT_OUT, mean)])
    rows = [
        (e.labelled.name, [e.labelled.figures(m)[SLIDE_F3] for m in (ours, *counted)])
        for e, ours in zip(bench.prose, bench.left_out(bench.prose), strict=True)
        for counted in [[bench.matrix(e.labelled.decks, name) for name in ("titles", "tfidf")]]
    ]
    table(("prose, F@3", "lector, manual left out", "titles", "tfidf"), rows)
    return mean[SLIDE_F3] >= 47 and mean[COURSE_F15] >= 45 and mean[IN_100_PAGES] <= 60 and mean[A_PAGE] <= 3


def methods(bench):
    return compare(
        bench, {name: lambda c, name=name: bench.matrix(c.decks, name) for name in evaluation.METHODS}
    )


def peers(bench):
    from tests.benchmarks.topics_peers import keybert_matrix, load_keybert, yake_matrix

    keybert = load_keybert(bench.settings.model.name)
    builders = {
        "lector": lambda course: bench.matrix(course.decks),
        "YAKE": lambda course: yake_matrix(course.decks, course.name[:2]),
        "KeyBERT": lambda course: keybert_matrix(course.decks, course.name[:2], keybert),
    }
    return compare(bench, builders)


def compare(bench, builders):
    """Print a row for each way to build a course's matrix, and check that `lector` is ahead."""
    rows = {name: bench.row(list(map(build, bench.courses))) for name, build in builders.items()}
    table(("method", *COLUMNS), rows.items())
    ours = rows.pop("lector")
    return all(ours[i] > other[i] for other in rows.values() for i in (COURSE_F15, SLIDE_F3))


def signals(bench):
    shown = (COURSE_F15, MEAN_F, SLIDE_F3, FURTHER)
    whole = bench.row(bench.left_out(bench.examples))
    gains = (
        (name, [whole[column] - row[column] for column in shown])
        for name in {**FITTED.slide, **FITTED.course}
        for row in [bench.row(bench.left_out(bench.examples, [name]))]
    )
    table(("gain from", *(COLUMNS[column] for column in shown)), gains)
    return True


def stability(bench):
    rows = []
    for course in bench.courses:
        tops = [top_topics(bench.matrix(course.decks[:n])) for n in range(1, len(course.decks) + 1)]
        kept = [100 * fmean(map(str.__eq__, tops[n], tops[n + 1])) for n in range(len(tops) - 1)]
        rows.append((course.name, (kept[-1], fmean(kept), min(kept))))
    table(("same top topic, %", "last deck added", "mean of all steps", "worst step"), rows)
    return all(figures[-1] >= 80 for _, figures in rows)


def top_topics(matrix):
    return [matrix.topics[row[0][0]].key if row else "" for deck in matrix.weights for row in deck]


if __name__ == "__main__":
    parts, bench = {part.__name__: part for part in (fit, methods, peers, signals, stability)}, Bench()
    met = [parts[name](bench) for name in sys.argv[1:] or parts]
    sys.exit(0 if all(met) else 1)
