import io
import json
from uuid import uuid4

import pandas as pd
import pytest
import tincan

from lector.connector.library import (
    LectorError,
    UsageError,
    matrix,
    slide_times,
    topic_statements,
    topic_times,
)
from tests.connector.site import HOME, VOIDED, lector, told


def test_every_second_goes_to_a_topic_or_is_unassigned(sqlite_site):
    sqlite_site.deck("a.md", ["Recursion", ""])
    weights = matrix(sqlite_site.courses / "c", method="titles", topics=["Recursion", ["Heap", "heaps"]])
    rows = [("ann", "https://r.example.org/a", 1, 10.0), ("ann", "a.md", 2, 20.0), ("bob", 7, 1, 5.0)]
    times = pd.DataFrame(rows, columns=["learner", "material", "page", "seconds"])
    assert topic_times(times, weights).values.tolist() == [
        ["ann", "", 20],
        ["ann", "Recursion", 10],
        ["bob", "", 5],
    ]
    with pytest.raises(UsageError, match="several decks"):
        topic_times(times, pd.concat([weights, weights.assign(material="a.pdf")]))


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(LectorError, match="nowhere"):
        matrix(tmp_path / "nowhere")


def processed(site, dialect="ebook"):
    """Simulate reading with a repeat, a later repeat and a void, and count it with `lector process`."""
    site.deck("a b.md", ["Recursion", "", "再帰", "Heap"])
    course, log = site.courses / "c", site.folder / "reading.jsonl"
    lector("simulate", course, "--learners", 3, "--out", log, "--dialect", dialect)
    sent = [json.loads(line) for line in log.read_text().splitlines()]
    void = {"verb": {"id": VOIDED}, "object": {"objectType": "StatementRef", "id": sent[2]["id"]}}
    sent += [sent[0], sent[3] | {"timestamp": sent[5]["timestamp"]}]
    sent.append(void | {"id": str(uuid4()), "actor": sent[2]["actor"]})
    log.write_text("\n".join(map(json.dumps, sent)))
    lector("process", course, log, "--db", site.database, "--method", "titles")
    return sent


def export(site, table, **options):
    return pd.read_csv(io.StringIO(lector("export", table, "--db", site.database).stdout), **options)


@pytest.mark.parametrize("dialect", ["ebook", "bookroll", "h5p"])
def test_statements_give_the_slide_times_of_lector_process(sqlite_site, dialect):
    sent, keys = processed(sqlite_site, dialect), ["learner", "material", "page"]
    expected = export(sqlite_site, "slide-times", dtype={"learner": str}).groupby(keys)["seconds"].sum()
    assert len(expected) > 3
    for given in (reversed(sent), (tincan.Statement.from_json(json.dumps(one)) for one in sent)):
        assert slide_times(given).set_index(keys)["seconds"].to_dict() == pytest.approx(expected.to_dict())


def test_statements_that_cannot_be_used_are_reported():
    with pytest.warns(UserWarning, match="statement 1: "):
        assert slide_times([{"verb": {"id": VOIDED}, "object": {"id": "nothing"}}]).empty
    with pytest.raises(UsageError, match="statement 1 is a str"):
        slide_times({"verb": {}})


@pytest.mark.parametrize("options", [{}, {"dtype": str, "keep_default_na": False}])
def test_an_export_gives_the_service_s_totals_and_topic_ids(sqlite_site, validate, options):
    processed(sqlite_site)
    times, stored = export(sqlite_site, "topic-times", **options), sqlite_site.statements()
    made = [json.loads(one.to_json()) for one in topic_statements(times, home_page=HOME)]
    assert made and validate(made) == []
    for one in made:  # tincan writes minutes and seconds, and the service only seconds.
        seconds = tincan.Result(one["result"]).duration.total_seconds()
        one["result"]["duration"] = f"PT{seconds}S"
    assert told(made) == told(stored)
    assert {json.dumps(one["object"], sort_keys=True) for one in made} == {
        json.dumps(one["object"], sort_keys=True) for one in stored
    }


def test_topic_times_need_a_course_and_a_day_and_give_stable_ids():
    times = pd.DataFrame({"learner": ["ann", "bob@example.org", "ann"], "topic": ["Heap", "Heap", ""]})
    times, given = times.assign(seconds=[1.5, 60, 9]), {"home_page": HOME, "course": "c", "day": "2025-04-01"}
    ann, bob = topic_statements(times, **given)
    assert (ann.actor.account.name, bob.actor.mbox) == ("ann", "mailto:bob@example.org")
    assert ann.result.duration.total_seconds() == 1.5
    assert [one.id for one in topic_statements(times[::-1], **given)] == [bob.id, ann.id]
    with pytest.raises(UsageError, match="course, day"):
        topic_statements(times, home_page=HOME)
    with pytest.raises(UsageError, match="row 1"):
        topic_statements(times.assign(seconds=[1, float("nan"), 1]), **given)
