"""Prints the figures of docs/early-warning.md, all on simulated classes, and exits 1 if one misses."""

import sys
import tempfile
from pathlib import Path
from random import Random
from statistics import fmean

from threadpoolctl import threadpool_limits

from lector.connector.analytics.finished_course import FinishedCourse
from lector.connector.analytics.grades import GradedClass
from lector.connector.analytics.roster import people
from lector.connector.store.queries.courses import find_course
from lector.scoring.preferences.grade_groups import Grading
from lector.scoring.progress import silent
from tests.connector.classes import grades_of, lay_out, reading_by
from tests.connector.site import Site

CLASSES, STUDENTS, SHUFFLES = 10, 100, 20


def outcomes(seed):
    """Give week 3's report and whether `compare` found anything, for the true grades and each shuffle."""
    grades = grades_of(STUDENTS, seed)
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder), f"{folder}/lector.db") as site:
        lay_out(site)
        site.process(reading_by(grades, seed))
        with site.store.read() as db:
            course = find_course(db, None)
            students, random = people(db, course.number), Random(seed)
            letters = [grades[one.learner] for one in students]
            for _ in range(1 + SHUFFLES):
                groups = dict(zip((one.number for one in students), letters, strict=True))
                history = FinishedCourse(db, course, students, GradedClass(groups, ()), Grading())
                found = any(one.p_adjusted < 0.05 for one in history.compare(silent).differences)
                yield history.train(silent).weeks[2], found
                random.shuffle(letters)


def summary(name, runs):
    aucs, baselines = [week.auc for week, _ in runs], [week.baseline_auc for week, _ in runs]
    claims, found = fmean(week.better_than_chance for week, _ in runs), fmean(found for _, found in runs)
    print(
        f"{name}, {len(runs)} runs: AUC {fmean(aucs):.2f} ({min(aucs):.2f} to {max(aucs):.2f}), baseline "
        f"{fmean(baselines):.2f}, called better than chance {claims:.1%}, compare finds something {found:.1%}"
    )
    return fmean(aucs), fmean(baselines), found


def main():
    runs = [list(outcomes(seed)) for seed in range(CLASSES)]
    auc, baseline, _ = summary("True grades", [some[0] for some in runs])
    by_chance, _, found = summary("Shuffled grades", [one for some in runs for one in some[1:]])
    return auc >= 0.85 and abs(baseline - 0.5) < 0.07 and abs(by_chance - 0.5) < 0.05 and found <= 0.05


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(0 if main() else 1)
