"""Prints the quality tables of docs/models.md, and exits 1 if the default method misses a target.

Arguments choose among the parts `results`, `fit`, `ideas` and `stability`. The encoder is `model.name`.
"""

import sys
from functools import cached_property
from statistics import fmean

from lector.connector.config.loader import load_settings
from lector.connector.offline import evaluation
from lector.connector.pipeline.refresh.build_matrix import build_matrix, open_encoder
from lector.scoring.topics.methods.lector.scores import FITTED
from tests.benchmarks import topics_data, topics_fit

COURSE_F15, SLIDE_F3 = 2, 5
LEFT_OUT = "lector, course left out"
COLUMNS = (*evaluation.COLUMNS[2:], "further slides", "en F@15", "en slide", "ja F@15", "ja slide")


class Bench:
    def __init__(self):
        self.settings = load_settings(None)
        self.encoder = open_encoder(self.settings.model, self.settings.cache_dir)
        self.courses = topics_data.shared_courses()
        self.further = [topics_data.with_further_labels(course) for course in self.courses]

    @cached_property
    def prose(self):
        return [topics_fit.prepare(manual, self.encoder) for manual in topics_data.manuals()]

    @cached_property
    def examples(self):
        pairs = zip(self.courses, self.further, strict=True)
        return [topics_fit.prepare(course, self.encoder, further.labels) for course, further in pairs]

    def matrix(self, decks, method="lector"):
        options = evaluation.variant(self.settings, method)
        return build_matrix(decks, options, cache_dir=self.settings.cache_dir)

    def left_out(self, examples, without=()):
        return [topics_fit.left_out(e, self.examples + self.prose, self.encoder, without) for e in examples]

    def row(self, matrices):
        """Return the figures of `COLUMNS`."""
        figures = [course.figures(m) for course, m in zip(self.courses, matrices, strict=True)]
        row = [*evaluation.mean_figures(figures), slide_mean(self.further, matrices)]
        for language in ("en", "ja"):
            own = [f for c, f in zip(self.courses, figures, strict=True) if c.name.startswith(language)]
            row += [fmean(f[column] for f in own) for column in (COURSE_F15, SLIDE_F3)]
        return row


def slide_mean(courses, matrices):
    return fmean(course.figures(m)[SLIDE_F3] for course, m in zip(courses, matrices, strict=True))


def table(header, rows):
    print(f"\n| {' | '.join(header)} |\n|" + "---|" * len(header))
    for name, figures in rows:
        print(f"| {name} | {' | '.join(f'{figure:.1f}' for figure in figures)} |", flush=True)


def results(bench):
    from tests.benchmarks import topics_peers as peers

    courses, keybert = bench.courses, peers.load_keybert(bench.settings.model.name)
    rows = {LEFT_OUT: bench.row(bench.left_out(bench.examples))}
    rows |= {name: bench.row([bench.matrix(c.decks, name) for c in courses]) for name in evaluation.METHODS}
    rows["KeyBERT"] = bench.row([peers.keybert_matrix(c.decks, c.name[:2], keybert) for c in courses])
    rows["YAKE"] = bench.row([peers.yake_matrix(c.decks, c.name[:2]) for c in courses])
    table(("method", *COLUMNS), rows.items())
    ours = [rows.pop(LEFT_OUT), rows.pop("lector")]
    ahead = all(row[i] > other[i] for row in ours for other in rows.values() for i in range(-4, 0))
    return ahead and all(row[COURSE_F15] >= 35 and row[SLIDE_F3] >= 45 for row in ours)


def fit(bench):
    print(f"\n{topics_fit.fit(bench.examples + bench.prose, bench.encoder)}")
    matrices = bench.left_out(bench.examples)
    names = (course.name for course in bench.courses)
    figures = (course.figures(m) for course, m in zip(bench.courses, matrices, strict=True))
    table(("course left out", *evaluation.COLUMNS[2:]), zip(names, figures, strict=True))
    table(("method", *COLUMNS), [(LEFT_OUT, bench.row(matrices))])
    rows = [
        (e.labelled.name, [e.labelled.figures(m)[SLIDE_F3] for m in (ours, *counted)])
        for e, ours in zip(bench.prose, bench.left_out(bench.prose), strict=True)
        for counted in [[bench.matrix(e.labelled.decks, name) for name in ("titles", "tfidf")]]
    ]
    table(("prose, F@3", "lector, manual left out", "titles", "tfidf"), rows)
    return True


def ideas(bench):
    def figures(without):
        row = bench.row(bench.left_out(bench.examples, without))
        manuals = [example.labelled for example in bench.prose]
        prose = slide_mean(manuals, bench.left_out(bench.prose, without)) if manuals else 0
        return row[COURSE_F15], row[4], row[SLIDE_F3], row[6], prose

    whole = figures(())
    gains = (
        (name, [a - b for a, b in zip(whole, figures([name]), strict=True)])
        for name in {**FITTED.slide, **FITTED.course}
    )
    table(("gain from", "F@15", "mean F", "slide F@3", "further slides", "prose"), gains)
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
    parts, bench = {part.__name__: part for part in (results, fit, ideas, stability)}, Bench()
    met = [parts[name](bench) for name in sys.argv[1:] or parts]
    sys.exit(0 if all(met) else 1)
