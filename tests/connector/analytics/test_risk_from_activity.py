"""Early warning from the LMS's own statements, through the commands."""

from datetime import date

import pytest

from lector.adapters.xapi.dialects.moodle import VIEWED
from tests.connector.classes import write_grades
from tests.connector.lms import COURSE, QUIZ, parsed, statement
from tests.connector.site import HOME, lector, rows_of, sitting

FIRST = date(2024, 4, 1)
CLASS = [f"s{n}" for n in range(9)]
SPELLINGS = {
    "apart": lambda raw: [("submitted", {}), ("scored", {"score": {"raw": raw, "min": 0, "max": 10}})],
    "together": lambda raw: [("completed", {"score": {"raw": raw, "max": 10, "scaled": raw / 5 - 1}})],
    "scaled": lambda raw: [
        ("https://w3id.org/xapi/acrossx/verbs/evaluated", {"score": {"scaled": raw / 10}})
    ],
}


def scores(site, *more):
    return {
        row["learner"]: row for row in rows_of(lector("risk", "score", "--db", site.database, *more).stdout)
    }


def active_class(site, spelling="apart"):
    """Nobody reads. `s0` stops coming, `s1` misses the quiz, and `s2` gets 2 of 10."""
    site.deck("1.md", ["Recursion"])
    site.describe(f'id = "{COURSE}"\nfirst_day = {FIRST}\nlast_day = 2024-04-21\n')
    views = [
        statement(name, "viewed", f"{HOME}/forum", f"2024-04-{day:02}T10:00:00Z")
        for name in CLASS
        for day in range(1, 9 if name == "s0" else 22)
    ]
    results = [
        statement(name, verb, QUIZ, f"2024-04-08T1{hour}:30:00Z", result=result)
        for name in {*CLASS} - {"s1"}
        for hour, (verb, result) in enumerate(SPELLINGS[spelling](2 if name == "s2" else 8))
    ]
    site.process(parsed(site, [*views, *results]))


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_class_is_ranked_without_any_reading(sqlite_site, spelling):
    active_class(sqlite_site, spelling)
    rows = scores(sqlite_site)
    assert [row["rank"] for row in rows.values()] == list(map(str, range(1, 10)))
    assert {who: row["reasons"] for who, row in list(rows.items())[:3]} == {
        "s0": "has not been active for 13 days, while most of the class was active in the last 7",
        "s1": "has not handed in 1 of 1 task expected so far",
        "s2": "has a mean mark of 20%; the class median on the same tasks is 80%",
    }
    assert [row["status"] for row in rows.values()] == ["contact"] * 2 + ["ok"] * 7
    assert rows["s0"]["data_until"].startswith("2024-04-21T10:00:00")


def test_an_earlier_week_knows_nothing_later(site):
    active_class(site)
    roster = write_grades(site.folder / "roster.csv", dict.fromkeys([*CLASS, "silent"], ""))
    rows = scores(site, "--week", 1, "--roster", roster)
    assert {who: row["reasons"] for who, row in rows.items() if row["status"] != "ok" or row["reasons"]} == {
        "silent": "has not been active in the course at all"
    }


def test_a_class_in_which_each_is_unknown_for_a_cause_of_their_own(sqlite_site):
    site, time = sqlite_site, "2024-04-03T09:00"
    site.deck("1.md", ["Recursion"])
    site.describe(f'id = "{COURSE}"\n')
    site.process(
        sitting("astray", "1.md", time, [60], course=COURSE),
        sitting("astray", "unknown.md", "2024-04-03T10:00", [600], course=COURSE),
        parsed(site, [statement("outside", VIEWED, f"{HOME}/mod/resource/view.php?id=5", f"{time}:00Z")]),
    )
    rows = scores(site, "--roster", write_grades(site.folder / "roster.csv", {"astray": "", "outside": ""}))
    assert {who: (row["status"], row["rank"], row["reasons"]) for who, row in rows.items()} == {
        "astray": ("unknown", "", "reading that may belong to this course matches no deck"),
        "outside": ("unknown", "", "opened 1 file outside the reader, which does not tell how much was read"),
    }


def test_reading_before_the_first_day_counts(sqlite_site):
    sqlite_site.deck("1.md", ["Recursion", "Closures"])
    sqlite_site.describe(f"first_day = {FIRST}\n")
    early = sitting("early", "1.md", "2024-03-20T09:00", [60, 60])
    sqlite_site.process(early, *(sitting(name, "1.md", "2024-04-03T09:00", [60, 60]) for name in CLASS))
    reasons = scores(sqlite_site)["early"]["reasons"]
    assert reasons == "has read nothing for 14 days, while most of the class read in the last 7"


def test_a_topic_hidden_from_now_on_is_no_reason(sqlite_site):
    site = sqlite_site
    site.deck("1.md", ["Recursion", "Closures", "Monads"])
    reading = [sitting(name, "1.md", "2024-04-03T09:00", [60, 60, 60]) for name in CLASS]
    site.process(sitting("skipper", "1.md", "2024-04-03T09:00", [60]), *reading)
    assert "Closures" in scores(site)["skipper"]["reasons"]
    site.describe('[topics]\nhide = ["Closures"]\n')
    site.refresh(live=True)
    assert "Closures" in {topic for _, topic, *_ in site.topic_times()}
    assert scores(site)["skipper"]["reasons"] == "read 0 minutes on Monads; the class median is 60 seconds"
