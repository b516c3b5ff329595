"""Feeds real students through `lector process`, `risk train` and `risk score`, and prints their accuracy.

Each offering is scored by the model of the one before, and by the default model, which is refitted without
the course. It exits 1 if a target is missed. Given a folder, it keeps the stores there for the next run.
"""

import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from lector.connector.analytics import finished_course, risk_models
from lector.scoring.risk.training import area_under_curve
from tests.benchmarks.oulad import WEEKS, calibration_error, offerings, pairs
from tests.benchmarks.oulad_statements import write_course, write_statements
from tests.benchmarks.risk_fit import fitted, show
from tests.connector.site import HOME, lector, rows_of

# Measured on the same pairs outside this benchmark. The regressions were fitted on tables, with deadlines.
REFERENCES = {
    "The first release": (0.672, 0.710, 0.731),
    "Logistic regression, 14 features of all LMS clicks": (0.697, 0.746, 0.766),
    "The same, with 5 of hand-ins and marks": (0.725, 0.792, 0.827),
    "The same, learnt only on other courses": (0.733, 0.792, 0.829),
}
TARGET = (0.72, 0.79, 0.82)


def process(offering, folder):
    """Return the options that name the offering's store, which is made unless it is there."""
    settings, done = folder / "lector.toml", folder / "processed"
    if not done.exists():
        write_course(offering, folder / "course")
        paths = f'db = "{folder}/lector.db"\ndata_dir = "{folder}/data"\ncache_dir = "{folder}/cache"\n'
        settings.write_text(f'{paths}[learners]\nhome_page = "{HOME}"\n')
        count = write_statements(offering, log := folder / "statements.jsonl")
        said = lector("process", folder / "course", log, "--method", "titles", "--config", settings).stderr
        print(f"{offering.name}: {count:,} statements. {' '.join(said.split())}", file=sys.stderr)
        log.unlink()
        done.touch()
    return "--config", settings


def listed(students, path):
    students[["id_student", "final_result"]].to_csv(path, header=["userid", "grade"], index=False)
    return path


def scored(offering, week, folder, *options):
    """Return the scores of those still enrolled, in the order of the offering's students."""
    students = offering.students[offering.enrolled(week)]
    roster = listed(students, folder / "roster.csv")
    rows = rows_of(lector("risk", "score", "--week", week, "--roster", roster, *options).stdout)
    return pd.DataFrame(rows).set_index("learner").loc[students.id_student.astype(str)]


def measure(earlier, later, folder):
    """Yield each week's figures by name."""
    past, running = (process(one, folder / one.name) for one in (earlier, later))
    grades, model = listed(earlier.students, folder / "grades.csv"), folder / "model.json"
    lector("risk", "train", *past, "--grades", grades, "--roster", grades, "--out", model)
    for week in WEEKS:
        kept = later.enrolled(week)
        failed, known = later.failed[kept], later.snapshot(week).only(kept)
        local = scored(later, week, folder, *running, "--model", model)
        with patch("lector.connector.analytics.at_risk.fitting_model", lambda *_: None):
            default = scored(later, week, folder, *running)
        ranks, default_ranks = (one["rank"].to_numpy(dtype=float) for one in (local, default))
        told, contact = (local.probability != "").to_numpy(), (default.status == "contact").to_numpy()
        yield {
            "Days with reading": area_under_curve(-(known.daily > 0).sum(axis=1), failed),
            "Days with any click": area_under_curve(-(known.activity > 0).sum(axis=1), failed),
            "Lector, learnt on the offering before": area_under_curve(-ranks, failed),
            "Lector's default model, the course left out": area_under_curve(-default_ranks, failed),
            "Share who fail or withdraw": failed.mean(),
            "The same in the top fifth": failed[np.argsort(ranks)[: len(ranks) // 5]].mean(),
            "The same by the default model": failed[np.argsort(default_ranks)[: len(ranks) // 5]].mean(),
            "Share to contact by the default model": contact.mean(),
            "Share of those who fail that it names": contact[failed].mean(),
            "Share with a probability": told.mean(),
            "Calibration error": calibration_error(local.probability[told].to_numpy(float), failed[told]),
        }


def main(folder):
    for offering in offerings():
        process(offering, folder / offering.name)
    runs = []
    for earlier, later in pairs():
        with (
            patch.object(finished_course, "default_model", lambda course=later.course: fitted(course)),
            patch.object(risk_models, "default_model", finished_course.default_model),
        ):
            runs.append(pd.DataFrame(measure(earlier, later, folder)))
        print(later.name, runs[-1].round(3).to_numpy().T.tolist(), file=sys.stderr)
    means = sum(runs) / len(runs)
    print(f"Means of {len(runs)} pairs of offerings\n| | week 4 | week 8 | week 12 |\n|---|---|---|---|")
    read, days, ours, default, *more = means.items()
    for name, figures in (read, days, *((f"{name} (quoted)", one) for name, one in REFERENCES.items())):
        show(name, figures)
    for name, figures in (("Target", TARGET), ours, default, *more):
        show(name, figures)
    return (
        (ours[1].to_numpy() >= TARGET).all()
        and default[1][1] >= 0.78
        and means["The same in the top fifth"][1] >= 0.8
        and means["Calibration error"].max() < 0.07
    )


if __name__ == "__main__":
    with threadpool_limits(1), tempfile.TemporaryDirectory() as temporary:
        sys.exit(0 if main(Path(sys.argv[1] if sys.argv[1:] else temporary).resolve()) else 1)
