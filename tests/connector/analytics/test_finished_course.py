"""`lector compare` and `lector risk train`, on a simulated class."""

import json
from collections import defaultdict
from random import Random
from statistics import fmean, variance
from xml.etree import ElementTree

import pytest
from scipy.stats import ttest_ind

from lector.scoring.errors import LectorError, UsageError
from tests.connector.classes import grades_of, lay_out, reading_by, write_grades
from tests.connector.site import Site, lector, rows_of

GRADES = grades_of(80, 1)


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    with Site(folder, str(folder / "lector.db")) as site:
        lay_out(site)
        site.process(reading_by(GRADES, 1, lean=0.65))
        yield site


def run(site, command, grades, *more, column="grade"):
    path = write_grades(site.folder / "grades.csv", grades, column)
    return lector(*command.split(), "--db", site.database, "--grades", path, *more)


def test_the_figures_are_those_of_the_exported_preferences(taught):
    shares, totals = defaultdict(dict), defaultdict(float)
    for row in rows_of(lector("export", "preferences", "--db", taught.database).stdout):
        if row["week"] == "2":
            shares[row["learner"]][row["topic"]] = float(row["share"])
            totals[row["learner"]] += float(row["seconds"])
    assert shares and all(sum(own.values()) == pytest.approx(1) for own in shares.values())
    rows = rows_of(run(taught, "compare", GRADES).stdout)
    assert list(rows[0]) == ["week", "in_class", "groups", "topic", "fdr", "p", "p_adjusted"]
    assert {row["groups"] for row in rows} == {"A-B", "B-C", "C-F", "F-rest"}
    compared = [row for row in rows if (row["week"], row["groups"]) == ("2", "A-B")]
    assert compared
    for row in compared:
        a, b = (
            [shares[who].get(row["topic"], 0) for who in shares if GRADES[who] == grade]
            if row["topic"]
            else [totals[who] for who in GRADES if GRADES[who] == grade]
            for grade in "AB"
        )
        ratio = (fmean(a) - fmean(b)) ** 2 / (variance(a) + variance(b))
        assert float(row["fdr"]) == pytest.approx(ratio, rel=1e-4)
        assert float(row["p"]) == pytest.approx(ttest_ind(a, b, equal_var=False).pvalue, rel=1e-4)
    assert all(float(row["p"]) <= float(row["p_adjusted"]) <= 1 for row in rows)


def test_topics_tell_the_failing_apart_where_total_time_does_not(taught):
    picture = taught.folder / "groups.svg"
    rows = rows_of(run(taught, "compare", GRADES, "--picture", picture).stdout)
    found = [row for row in rows if float(row["p_adjusted"]) < 0.05]
    assert found
    assert all(row["topic"] and "F" in row["groups"] for row in found)
    drawn = ElementTree.parse(picture).getroot()
    assert min(found, key=lambda row: float(row["p"]))["topic"] in "".join(drawn.itertext())
    assert len(drawn.findall(".//{*}circle")) > 80


def test_the_topic_model_beats_activity_counts(taught):
    report = json.loads(run(taught, "risk train", GRADES, "--json").stdout)
    assert [week["week"] for week in report["weeks"]] == [1, 2, 3]
    last = report["weeks"][-1]
    assert max(0.85, last["auc_low"]) < last["auc"] <= last["auc_high"]
    assert last["baseline_low"] < 0.5 < last["baseline_high"]
    assert last["brier"] < last["brier_by_chance"]
    assert sum(one["students"] for one in last["calibration"]) == 80


def test_shuffled_grades_give_nothing_and_the_command_says_so(taught):
    shuffled = dict(zip(GRADES, Random(3).sample(list(GRADES.values()), 80), strict=True))
    assert "no better than chance in weeks 1, 2, 3" in run(taught, "risk train", shuffled).stderr
    assert "None of" in run(taught, "compare", shuffled).stderr


def test_a_week_is_learnt_from_nothing_later(taught, site):
    lay_out(site)
    first_week = [event for event in reading_by(GRADES, 1, lean=0.65) if event.time_us < 1713139200 * 10**6]
    site.process(first_week)
    more = ("--json", "--roster", write_grades(site.folder / "roster.csv", GRADES))
    whole, short = (json.loads(run(s, "risk train", GRADES, *more).stdout) for s in (taught, site))
    assert short["weeks"][0]["auc"] == pytest.approx(whole["weeks"][0]["auc"], abs=0.02)
    assert abs(short["weeks"][0]["auc"] - whole["weeks"][2]["auc"]) > 0.05


def test_scores_and_other_spellings_give_the_same_groups(taught):
    expected = run(taught, "compare", GRADES).stdout
    scores = {who: {"A": 18, "B": 16, "C": 15.9, "F": 11.9}[grade] for who, grade in GRADES.items()}
    assert run(taught, "compare", scores, "--out-of", 20, column="score").stdout == expected
    signed = {who.upper(): grade.lower() + "+" * (grade != "F") for who, grade in GRADES.items()}
    assert run(taught, "compare", signed).stdout == expected
    with pytest.raises(UsageError, match="--pass-mark"):
        run(taught, "compare", scores, column="score")


def test_odd_grades_get_messages(taught):
    odd = GRADES | {"nobody": "A", "s000": "", "s001": "W", "s002": "S"}
    result = run(taught, "compare", odd)
    for words in ("1 learner unknown", "no grade", "grade W", "a group of one (S)"):
        assert words in result.stderr
    assert ",C-F," in run(taught, "compare", GRADES | {"s000": "E"}).stdout
    assert "nan" not in result.stdout.lower()
    roster = write_grades(taught.folder / "roster.csv", odd)
    assert json.loads(run(taught, "risk train", odd, "--json", "--roster", roster).stdout)["students"] == 79


@pytest.mark.parametrize(
    ("command", "grades", "words"),
    [
        ("risk train", dict(list(GRADES.items())[:6]), "too few students"),
        ("risk train", dict.fromkeys(GRADES, "A"), "0 failed"),
        ("compare", dict.fromkeys(GRADES, "A"), "one grade"),
        ("compare", {"nobody": "A"}, "unknown in this course"),
    ],
)
def test_what_cannot_be_learnt_is_refused(taught, command, grades, words):
    with pytest.raises(LectorError, match=words):
        run(taught, command, grades)
