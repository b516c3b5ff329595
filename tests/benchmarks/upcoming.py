"""Prints the tables of docs/upcoming.md, and exits 1 if the default is worse than the decayed count.

An optional argument names the topic method.
"""

import sys
import time
from collections import defaultdict

import numpy as np
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from lector.connector.config.loader import load_settings
from lector.connector.offline.course_folder import CourseFolders
from lector.connector.pipeline.refresh.build_matrix import build_matrix
from lector.scoring.upcoming.corrav import FORMS, CorrAv
from lector.scoring.upcoming.forecast import (
    AMONG,
    DEFAULT,
    METHODS,
    decayed,
    frequency,
    occurrences_until,
    recency,
)
from lector.scoring.upcoming.occurrences import find_occurrences
from tests.benchmarks.upcoming_threshold import fit_threshold, held_out_thresholds, squared_error
from tests.conftest import SHARED


def steps(folder, topic_method=None):
    """Yield, for each N from 3, the topics found in lectures 1..N alone and the next lecture's counts."""
    settings = load_settings(None)
    model = settings.model.model_copy(update={"method": topic_method or settings.model.method})
    course, decks = CourseFolders(load_settings()).read(folder)
    for after in range(3, len(decks)):
        matrix = build_matrix(decks[:after], model, language=course.language, cache_dir=settings.cache_dir)
        history = occurrences_until(decks, matrix, after, AMONG)
        yield history, find_occurrences([decks[after]], history.topics).slide_counts()[0]


def topic_forecasts(history, following):
    continued = following.sum(axis=0) >= 2
    return {name: (method(history), continued) for name, method in METHODS.items()}


def lda_topic_counts(model, slides):
    """Infer how many of a lecture's mentions (slides x topics) belong to each LDA topic."""
    if not slides.any():
        return np.zeros(model.lda.n_components)
    return slides.sum(axis=1) @ model.lda.transform(slides)


def lda_topic_forecasts(history, following):
    """Score LDA topics. One continues if its inferred share of the next lecture is above an even share."""
    models = {name: CorrAv(history, options) for name, options in FORMS.items()}
    lda = models["corrav"]
    continued = (counts := lda_topic_counts(lda, following)) > counts.mean()
    past = np.array([lda_topic_counts(lda, slides) for slides in history.slide_counts()])
    return {
        "decayed": (decayed(past), continued),
        "recency": (recency(past * (past > past.mean(axis=1, keepdims=True))), continued),
        "frequency": (frequency(past), continued),
        **{name: (model.correlations, continued) for name, model in models.items()},
    }


def collect(courses, forecasts):
    """Return `results[method][course]`: a list of (scores, continued), one for each step."""
    results = defaultdict(lambda: defaultdict(list))
    for course, course_steps in courses.items():
        for step in course_steps:
            for method, forecast in forecasts(*step).items():
                results[method][course].append(forecast)
    return results


def mean_auc(forecasts):
    """Average the steps' AUCs. There is none for a step in which everything or nothing continues."""
    return np.mean([roc_auc_score(truth, scores) for scores, truth in forecasts if 0 < truth.mean() < 1])


def print_aucs(unit, results):
    courses = [f"{course} ({len(forecasts)})" for course, forecasts in results["decayed"].items()]
    print(f"\n| AUC, {unit} | {' | '.join(courses)} | mean |\n|---|" + "---|" * (len(courses) + 1))
    means = {}
    for method, by_course in results.items():
        aucs = [mean_auc(forecasts) for forecasts in by_course.values()]
        means[method] = np.mean(aucs)
        print(f"| `{method}` | " + " | ".join(f"{auc:.3f}" for auc in (*aucs, means[method])) + " |")
    return means


def print_thresholds(results):
    print('\n| squared error, course left out | thresholded | always "no" | threshold on all courses |')
    print("|---|---|---|---|")
    for method in FORMS:
        courses = [tuple(map(np.concatenate, zip(*o, strict=True))) for o in results[method].values()]
        error = np.mean(list(map(squared_error, courses, held_out_thresholds(courses))))
        never = np.mean([continued.mean() for _, continued in courses])
        print(f"| `{method}` | {error:.3f} | {never:.3f} | {fit_threshold(courses):.2f} |")


def main(topic_method=None):
    folders = sorted((SHARED / "courses").glob("*/materials"))
    courses = {folder.parent.name: list(steps(folder, topic_method)) for folder in folders}
    start = time.process_time()
    with threadpool_limits(1):
        means = print_aucs("topics", collect(courses, topic_forecasts))
        lda_topics = collect(courses, lda_topic_forecasts)
    print_aucs("LDA topics", lda_topics)
    print_thresholds(lda_topics)
    print(f"Forecasts took {time.process_time() - start:.0f} s of CPU.", file=sys.stderr)
    return means[DEFAULT] >= means["decayed"]


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
