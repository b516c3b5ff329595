"""`lector risk score`, the service's scoring, and `lector review`, on simulated classes."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from sklearn.metrics import roc_auc_score
from sqlalchemy import update

from lector.adapters.xapi.parser import StatementParser
from lector.connector.admin.erasure import forget
from lector.connector.analytics.risk_job import score_courses
from lector.connector.config.clock import system_clock
from lector.connector.pipeline.ingest.stage import ingest
from lector.connector.store.checkpoints import Checkpoint
from lector.connector.store.schema.courses import decks
from lector.scoring.errors import LectorError
from lector.scoring.reading.events import DAY
from tests.connector.classes import TOPICS, grades_of, lay_out, reading_by, write_grades
from tests.connector.running import Running, settings_of
from tests.connector.site import EXTENSION, lector, rows_of, sitting

TODAY = datetime.now(UTC).date()
CLASS = [f"s{n}" for n in range(6)]


def scores(site, *more):
    result = lector("risk", "score", "--db", site.database, *more)
    return {row["learner"]: row for row in rows_of(result.stdout)}, result.stderr


def running_class(site, days_ago=1):
    """Six students read both decks, and `skipper` the second alone."""
    lay_out(site, first=TODAY - timedelta(20), weeks=10)
    start = system_clock() - days_ago * DAY
    site.process(
        *(sitting(name, "1.md", start, [60] * 8, course="urn:c") for name in CLASS),
        *(sitting(name, "2.md", start + DAY // 9, [60] * 8, course="urn:c") for name in (*CLASS, "skipper")),
    )


@pytest.mark.slow
def test_a_model_carries_over_to_the_next_offering(sqlite_site):
    site, first = sqlite_site, TODAY - timedelta(21)
    old, new = grades_of(80, 1), grades_of(40, 2, "n")
    lay_out(site, "old")
    lay_out(site, "new", first, 10)
    site.process(reading_by(old, 1, "old"), reading_by(new, 2, "new", first))
    model, grades = site.folder / "model.json", write_grades(site.folder / "grades.csv", old)
    lector("risk", "train", "--db", site.database, "--course", "urn:old", "--grades", grades, "--out", model)
    assert "s001" not in model.read_text()
    assert json.loads(model.read_text())["course"] == "urn:old"

    rows, said = scores(site, "--course", "urn:new")
    assert f"{len(TOPICS)} of its {len(TOPICS)} topics" in said
    assert (
        roc_auc_score([new[who] == "F" for who in rows], [float(r["probability"]) for r in rows.values()])
        > 0.85
    )
    assert any(" on " in row["reasons"] and "the class median is" in row["reasons"] for row in rows.values())
    assert scores(site, "--course", "urn:new", "--model", model)[0] == rows
    roster = write_grades(site.folder / "roster.csv", new | {"silent": ""})
    who, row = next(iter(scores(site, "--course", "urn:new", "--roster", roster, "--week", 9)[0].items()))
    assert (who, row["status"], row["probability"], row["week"]) == ("silent", "contact", "", "3")
    model.write_bytes(b"\x80\x04K\x01.")
    with pytest.raises(LectorError, match="is not a model"):
        scores(site, "--course", "urn:new", "--model", model)


def test_without_history_there_are_flags_and_the_silent_come_first(site):
    running_class(site)
    roster = write_grades(site.folder / "roster.csv", dict.fromkeys([*CLASS, "skipper", "silent"], ""))
    rows, said = scores(site, "--roster", roster)
    assert [(who, row["status"]) for who, row in rows.items()][:3] == [
        *(("silent", "contact"), ("skipper", "contact"), ("s0", "ok")),
    ]
    assert "read 0 minutes on " in rows["skipper"]["reasons"]
    assert {row["probability"] for row in rows.values()} == {""}
    assert all(row["data_until"] for row in rows.values())
    assert "no probability" in said


def test_a_stale_feed_is_not_taken_for_idle_students(sqlite_site):
    running_class(sqlite_site, days_ago=9)
    ingest(sqlite_site.store, [], Checkpoint("kafka", worker="one"))
    rows, _ = scores(sqlite_site)
    assert {(row["status"], row["reasons"]) for row in rows.values()} == {
        ("unknown", "recent reading has not arrived")
    }


def test_reading_that_matches_no_deck_makes_its_reader_unknown(sqlite_site):
    running_class(sqlite_site)
    sqlite_site.process(
        sitting("skipper", "renamed.pdf", system_clock() - DAY // 2, [60] * 8, course="urn:c")
    )
    rows, _ = scores(sqlite_site)
    assert (rows["skipper"]["status"], rows["s0"]["status"]) == ("unknown", "ok")


def test_scores_go_to_the_sinks_only_on_request_and_when_they_change(site, validate):
    def told():
        list(score_courses(site.store, site.settings))
        return [one for one in site.statements() if one["verb"]["id"].endswith("assessed")]

    running_class(site)
    assert told() == []
    site.configure(risk={"statements": True})
    assert len(told()) == len(told()) == 7
    site.process(sitting("skipper", "1.md", system_clock() - DAY // 2, [60] * 8, course="urn:c"))
    theirs = [one for one in told() if one["actor"]["account"]["name"] == "skipper"]
    assert [one["result"]["extensions"][f"{EXTENSION}status"] for one in theirs] == ["contact", "ok"]
    assert [one["context"]["extensions"][f"{EXTENSION}revision"] for one in theirs] == [1, 2]
    assert validate(told()) == []
    assert (
        StatementParser(site.settings.readers).read(json.dumps(theirs[0]).encode(), "", system_clock()) == []
    )
    forget(site.store, "skipper", void=False)
    assert len(told()) == 6


@pytest.mark.slow
def test_the_service_scores_on_its_schedule(sqlite_site):
    running_class(sqlite_site)
    out = sqlite_site.folder / "out.jsonl"
    config = settings_of(sqlite_site, statements={"file": out}, risk={"statements": True, "every_s": 1})
    with Running(config) as service:
        service.wait_for(lambda: out.exists() and out.read_text().count("verb:was-assessed") == 7)


def test_review_names_what_will_continue_and_was_read_little(sqlite_site):
    site = sqlite_site
    site.deck("1.md", ["Recursion", "Closures", "Recursion", "Sorting"])
    site.deck("2.md", ["Recursion", "Closures", "Monads"])
    site.deck("3.md", ["Threads"])
    site.process(
        *(sitting(name, "1.md", "2024-04-08T09:00", [60] * 4) for name in CLASS),
        *(sitting(name, "2.md", "2024-04-15T09:00", [60] * 3) for name in CLASS),
        sitting("hasty", "1.md", "2024-04-08T09:00", [1, 60, 1, 60]),
        sitting("hasty", "2.md", "2024-04-15T09:00", [1, 60, 60]),
    )
    (row,) = rows_of(lector("review", "hasty", "--db", site.database).stdout)
    assert (row["topic"], row["seconds"], row["median_seconds"]) == ("Recursion", "3.0", "180.0")
    assert row["slides"] == "1.md p. 1; 1.md p. 3; 2.md p. 1"
    assert "likely to continue" in row["reason"]
    with site.store.write() as db:
        db.execute(update(decks).values(title="Slides", section="Week " + decks.c.name))
    (row,) = rows_of(lector("review", "hasty", "--db", site.database).stdout)
    assert row["slides"].endswith("p. 3; Week 2.md / Slides p. 1")
    assert "Nothing to review" in lector("review", "s0", "--db", site.database).stderr
    with pytest.raises(LectorError, match="no learner of this name"):
        lector("review", "stranger", "--db", site.database)
