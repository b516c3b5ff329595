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
from lector.connector.offline.course_folder import read_folder
from lector.connector.pipeline.refresh.build_matrix import build_matrix
from lector.scoring.upcoming import baselines
from lector.scoring.upcoming.corrav import FORMS, CorrAv
from lector.scoring.upcoming.forecast import AMONG, DEFAULT, METHODS, occurrences_until
from lector.scoring.upcoming.occurrences import find_occurrences
from lector.scoring.upcoming.threshold import fit_threshold, held_out_thresholds, squared_error
from tests.conftest import SHARED


def steps(folder, topic_method=None):
    """For each N from 3: the history, with topics found in lectures 1..N alone, and the next one's counts."""
    settings = load_settings(None)
    model = settings.model.model_copy(update={"method": topic_method or settings.model.method})
    course, decks = read_folder(folder)
    for after in range(3, len(decks)):
        matrix = build_matrix(decks[:after], model, language=course.language, cache_dir=settings.cache_dir)
        history = occurrences_until(decks, matrix, after, AMONG)
        yield history, find_occurrences([decks[after]], history.topics).slide_counts()[0]


def topic_outcomes(history, following):
    continued = following.sum(axis=0) >= 2
    return {name: (method(history), continued) for name, method in METHODS.items()}


def theme_outcomes(history, following):
    """A theme continues if its inferred share of the next lecture is above an even share."""
    models = {name: CorrAv(history, options) for name, options in FORMS.items()}
    lda = models["corrav"]
    continued = (counts := lda.theme_counts(following)) > counts.mean()
    past = np.array([lda.theme_counts(slides) for slides in history.slide_counts()])
    return {
        "decayed": (baselines.decayed(past), continued),
        "recency": (baselines.recency(past * (past > past.mean(axis=1, keepdims=True))), continued),
        "frequency": (baselines.frequency(past), continued),
        **{name: (model.correlations, continued) for name, model in models.items()},
    }


def collect(courses, outcomes):
    """`results[method][course]` is a list of (scores, continued), one for each step."""
    results = defaultdict(lambda: defaultdict(list))
    for course, course_steps in courses.items():
        for step in course_steps:
            for method, outcome in outcomes(*step).items():
                results[method][course].append(outcome)
    return results


def mean_auc(outcomes):
    """AUC is undefined for a step in which everything or nothing continues."""
    return np.mean([roc_auc_score(truth, scores) for scores, truth in outcomes if 0 < truth.mean() < 1])


def print_aucs(unit, results):
    courses = [f"{course} ({len(outcomes)})" for course, outcomes in results["decayed"].items()]
    print(f"\n| AUC, {unit} | {' | '.join(courses)} | mean |\n|---|" + "---|" * (len(courses) + 1))
    means = {}
    for method, by_course in results.items():
        aucs = [mean_auc(outcomes) for outcomes in by_course.values()]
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
        means = print_aucs("topics", collect(courses, topic_outcomes))
        themes = collect(courses, theme_outcomes)
    print_aucs("themes", themes)
    print_thresholds(themes)
    print(f"Forecasts took {time.process_time() - start:.0f} s of CPU.", file=sys.stderr)
    return means[DEFAULT] >= means["decayed"]


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
