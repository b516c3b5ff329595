"""Ranks, statuses and reasons on random classes, and training on real and on random ones."""

from dataclasses import replace

import numpy as np
import pytest

from lector.scoring.reading.events import DAY
from lector.scoring.risk.coursework import TaskHistory
from lector.scoring.risk.features import features
from lector.scoring.risk.model import default_model, predict, probability
from lector.scoring.risk.scores import score_by_default
from lector.scoring.risk.snapshot import ClassSnapshot
from lector.scoring.risk.training import area_under_curve, train_week
from tests.benchmarks.oulad import calibration_error, offerings

DAYS, TASKS = 30, 4


def random_class(seed, size=40):
    """Each source may be absent, and some students never come."""
    random = np.random.default_rng(seed)
    keen = random.random((size, 1)) * (random.random((size, 1)) > 0.1)
    reads, acts, hands_in, marked = (seed >> bit & 1 for bit in range(4))
    daily = reads * (random.random((size, DAYS)) < keen) * random.integers(10, 900, (size, DAYS))
    actions = acts * random.poisson(2 * keen, (size, DAYS))
    rows, tasks = np.nonzero(random.random((size, TASKS)) < 2 * keen * (hands_in or marked))
    times = random.integers(0, DAYS * DAY, len(rows))
    marks = random.random(len(rows)) if marked else np.full(len(rows), np.nan)
    work = TaskHistory(
        size, np.full(TASKS, np.inf), rows, tasks, times, np.full(len(rows), hands_in > 0), marks
    )
    seconds, totals = random.dirichlet([1] * 3, size) * daily.sum(axis=1, keepdims=True), daily.sum(axis=1)
    names = (tuple("ABC"), tuple("abc"), np.ones(3, dtype=bool))
    return ClassSnapshot(*names, seconds, daily * 1.0, totals, totals, actions * 1.0, work.until(DAYS * DAY))


@pytest.mark.parametrize("seed", range(1, 32))
def test_contact_goes_to_the_top_and_every_reason_is_true(seed):
    known = random_class(seed)
    scores = score_by_default(known, default_model(), 0.15)
    ranked = sorted(range(40), key=lambda learner: scores[learner].place)
    urgent = [learner for learner in ranked if scores[learner].status == "contact"]
    assert sorted(one.place for one in scores) == list(range(40))
    assert urgent == ranked[: len(urgent)]
    assert set(np.flatnonzero(~known.came)) <= set(urgent)
    if known.daily.any() or known.actions.any():
        assert len(urgent) == max(6, (~known.came).sum())
    assert all(scores[learner].reasons for learner in urgent)
    assert {one.probability for one in scores} == {None}
    active = (known.daily + known.actions * known.beyond_reading) > 0
    expected = known.work.done.mean(axis=0) > 0.5
    for learner, score in enumerate(scores):
        for reason in score.reasons:
            assert "None" not in str(reason)
            if reason.kind == "missed":
                assert reason.count == (expected & ~known.work.done[learner]).sum() > 0
                assert reason.tasks == expected.sum()
            if reason.kind in ("few_days", "few_reading_days"):
                assert reason.count == active[learner, -14:].sum() < reason.median
                assert reason.median == np.median(active[:, -14:].sum(axis=1))
            if reason.kind == "absent":
                assert active[learner, -reason.days - 1] and not active[learner, -reason.days :].any()
            if reason.kind == "marks":
                assert reason.percent == round(100 * np.nanmean(known.work.marks[learner])) < reason.median
            if reason.kind in ("little", "topic"):
                assert reason.seconds < reason.median_seconds


def test_a_class_of_equals_has_nobody_to_contact():
    same = replace(random_class(2), actions=np.ones((40, DAYS)))
    assert {one.status for one in score_by_default(same, default_model(), 0.15)} == {"ok"}


def test_a_task_is_missed_once_most_have_handed_it_in_or_it_is_overdue():
    rows, tasks = np.array([0, 1, 2, 0]), np.array([0, 0, 0, 1])
    days, due = np.array([1, 2, 3, 1]), np.array([np.inf, 5 * DAY, DAY])
    history = TaskHistory(5, due, rows, tasks, days * DAY, np.ones(4, dtype=bool), np.full(4, np.nan))
    expected = [history.until(day * DAY).expected.tolist() for day in (2, 3, 5)]
    assert expected == [[False, False, False], [True, False, False], [True, True, False]]


def test_a_model_from_100_real_students_is_calibrated_and_no_worse_than_the_default(shared):
    earlier, later = offerings("AAA")
    drawn = np.random.default_rng(0).permutation(len(earlier.failed)) < 100
    past, kept = earlier.snapshot(8).only(drawn), later.enrolled(8)
    _, model = train_week(8, past, earlier.enrolled(8)[drawn], earlier.failed[drawn], default_model())
    seen, failed = features(later.snapshot(8).only(kept)), later.failed[kept]
    odds = predict(model, (), seen).odds
    by_default = area_under_curve(seen.activity @ default_model().weights, failed)
    assert by_default > 0.7
    assert area_under_curve(odds, failed) > by_default - 0.01
    assert calibration_error(probability(odds), failed) < 0.09
