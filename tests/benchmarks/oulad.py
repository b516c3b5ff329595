"""The Open University's real students (Kuzilek, Hlosta and Zdrahal 2017), as tables and snapshots."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd

from lector.scoring.reading.events import DAY
from lector.scoring.risk.coursework import TaskHistory
from lector.scoring.risk.snapshot import ClassSnapshot
from tests.conftest import SHARED

FOLDER = SHARED / "students/oulad"
WEEKS = (4, 8, 12)
CONTENT = ("oucontent", "resource", "page")
"""The kinds of resource whose clicks stand in for reading."""
SECONDS_A_CLICK = 30
SOURCES = frozenset({"reading", "actions", "hand-ins", "marks"})
_OFFERING = ["code_module", "code_presentation"]
_MARKING_DAYS = 7


@dataclass(frozen=True)
class Offering:
    """`clicks` and `results` have a column `row`, the student's place in `students`."""

    course: str
    term: str
    students: pd.DataFrame
    clicks: pd.DataFrame
    results: pd.DataFrame

    @property
    def name(self):
        return f"{self.course}-{self.term}"

    @property
    def failed(self):
        return self.students.final_result.isin(["Fail", "Withdrawn"]).to_numpy()

    def enrolled(self, week):
        """Flag those who had not withdrawn by the end of a week."""
        return ~(self.students.date_unregistration < 7 * week).to_numpy()

    def snapshot(self, week, sources=SOURCES):
        """The whole class at the end of a week, from some of the sources. No deadline is known."""
        size, clicks = len(self.students), self.clicks[self.clicks.date < 7 * week]
        first = clicks.date.min()
        counts = np.zeros((2, size, 7 * week - first))
        np.add.at(counts, (clicks.content.astype(int), clicks.row, clicks.date - first), clicks.sum_click)
        actions, read = counts[0] * ("actions" in sources), counts[1] * ("reading" in sources)
        hand_ins = self.results[: None if "hand-ins" in sources else 0]
        marks = self.results[: None if "marks" in sources else 0]
        both = pd.concat(
            [hand_ins.assign(day=hand_ins.date_submitted, score=np.nan), marks.assign(day=marks.marked)]
        )
        tasks, names = pd.factorize(both.id_assessment)
        history = TaskHistory(
            size,
            np.full(len(names), np.inf),
            both.row.to_numpy(),
            tasks,
            both.day.to_numpy(dtype=np.int64) * DAY,
            np.arange(len(both)) < len(hand_ins),
            both.score.to_numpy() / 100,
        )
        visits, work = read.sum(axis=1), history.until(7 * week * DAY - 1)
        topics = ((), (), np.zeros(0, dtype=bool), np.zeros((size, 0)))
        return ClassSnapshot(*topics, read * SECONDS_A_CLICK, visits, visits, actions, work)


@cache
def offerings(course=None):
    """Every offering, or those of one course, in order of course and term."""
    students, tasks, handed_in, resources = (
        pd.read_csv(FOLDER / f"{name}.csv.gz")
        for name in ("students", "assessments", "studentAssessment", "vle")
    )
    results = handed_in.merge(tasks)
    by_tutor = results[["date", "date_submitted"]].max(axis=1) + _MARKING_DAYS
    results["marked"] = results.date_submitted.where(results.assessment_type == "CMA", by_tutor)
    content = resources.id_site[resources.activity_type.isin(CONTENT)]
    found = []
    for (module, term), own in students.groupby(_OFFERING):
        if course in (None, module):
            rows = pd.DataFrame({"id_student": own.id_student.to_numpy(), "row": range(len(own))})
            clicks = pd.read_csv(FOLDER / f"clicks-{module}-{term}.csv.gz").merge(rows)
            clicks["content"] = clicks.id_site.isin(content)
            theirs = results[(results.code_module == module) & (results.code_presentation == term)]
            found.append(Offering(module, term, own.reset_index(drop=True), clicks, theirs.merge(rows)))
    return found


def pairs():
    """Each offering with the next one of its course."""
    return [(one, then) for one, then in pairwise(offerings()) if one.course == then.course]


def calibration_error(probabilities, failed):
    """The mean gap between predicted and observed failing, over ten bins of equal width."""
    bins = np.minimum(probabilities * 10, 9).astype(int)
    return np.abs(np.bincount(bins, probabilities - failed)).sum() / len(failed)
