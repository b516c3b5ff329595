"""A store that a release wrote opens whole, and goes on as it would have under that release."""

import csv
import gzip
import io
import json
from collections import Counter

import pytest

from lector.adapters.xapi.dialects.ebook import VERB_OF
from lector.connector.admin.doctor.activity import check_activity
from lector.connector.admin.status import lines_of, status_of
from lector.connector.config.settings import Settings
from lector.connector.store.activity_setting import save_keeping
from lector.connector.store.migrate import open_store
from lector.scoring.reading.events import MOVE, READ, READ_AS_TURN
from tests.release import observe
from tests.release.compare import losses

pytestmark = pytest.mark.slow

# Input that the store has had before changes none of these.
_COUNTED = ("events", "materials", "learners", "rejects", "versions", "editions", "texts", "topics", "rules")
_TOTALS = ("members", "slide_times", "topic_times", "series", "statements", "deliveries")


@pytest.fixture
def site(restore):
    return restore()


def _lost_rows(before, after):
    return {table: sorted(lost)[:3] for table in before if (lost := before[table] - after[table])}


def _without_ids(statements):
    """An id follows from the content, so it changes where that has gained a unit."""
    return {
        json.dumps([one["actor"], one["object"]["id"], one["context"]["extensions"]], sort_keys=True): one
        | {"id": ""}
        for one in statements
    }


def test_every_row_and_column_survives_the_migrations(site):
    columns = site.columns()
    before = site.rows(columns)
    filled = (*_COUNTED, *_TOTALS, "aliases", "forgotten", "risk_models", "api_tokens", "web_keys", "offsets")
    assert [table for table in filled if not before[table]] == []
    site.status()
    assert _lost_rows(before, site.rows(columns)) == {}


def test_status_exports_and_risk_scores_are_what_the_release_gave(site, released):
    commands = released["commands"]
    status = commands["status --json"]
    assert all(status[name] for name in ("sources", "gaps", "sinks", "courses", "waiting"))
    assert all(row["probability"] != "" for row in commands["risk score --week 2"])
    today = {command: observe.output(site, command) for command in commands}
    # Training has improved since, so its report keeps its fields but not its figures.
    training = next(command for command in commands if command.startswith("risk train"))
    for then, now in zip(commands[training]["weeks"], today[training]["weeks"], strict=True):
        assert then.keys() <= now.keys() and then["calibration"][0].keys() <= now["calibration"][0].keys()
        assert now["better_than_chance"]
        now.update(then)
    assert losses(commands, today) == []


def test_deriving_the_stored_events_again_changes_no_total(site):
    columns = {table: names for table, names in site.columns().items() if table in _TOTALS}
    before = site.rows(columns)
    site.lector("restate", "--rule")
    assert site.rows(columns) == before


def test_the_same_input_corrects_each_read_in_its_place_and_then_changes_nothing(site, surface):
    columns = {table: names for table, names in site.columns().items() if table in _COUNTED + _TOTALS}
    operations = f"SELECT id, operation = {READ_AS_TURN}, operation = {READ} FROM events WHERE voided = 0"
    released, stored = site.rows(columns), site.query(f"{operations} ORDER BY id")
    site.lector(*surface["story"]["process"])
    corrected = site.rows(columns)
    replayed = site.query(f"{operations} ORDER BY id")
    assert [(id, old or new) for id, old, new in replayed] == [(id, old) for id, old, _ in stored]
    assert sum(new for *_, new in replayed) > 50
    assert [table for table in _COUNTED if corrected[table] != released[table]] == ["events"]
    assert corrected["slide_times"] != released["slide_times"]
    site.lector(*surface["story"]["process"])
    assert site.rows(columns) == corrected


def test_new_reading_continues_the_revisions_without_the_erased_learner(site, released, surface):
    # The release took each `read` for a page turn.
    later = site.folder / "later.jsonl.gz"
    verbs = (VERB_OF[operation].encode() for operation in (READ, MOVE))
    later.write_bytes(gzip.compress(gzip.decompress(later.read_bytes()).replace(*verbs)))
    made = observe.statements_of(site, "process", "course", "later.jsonl.gz")
    assert losses(_without_ids(released["later"]), _without_ids(made)) == []
    assert len(made) == len(released["later"])
    assert {one["context"]["extensions"]["urn:lector:extension:revision"] for one in made} == {1, 2}
    story = surface["story"]
    assert not {story["erased"], story["alias"]} & {one["actor"]["account"]["name"] for one in made}
    assert site.query(f"SELECT id FROM learners WHERE key LIKE '% {story['erased']}'") == []


def test_a_changed_deck_makes_one_version_under_the_teachers_choices(site, surface):
    choices = surface["story"]["choices"]
    ((version, recipe),) = site.query("SELECT number, recipe FROM versions ORDER BY number DESC LIMIT 1")
    titles = ["Erosion", *(phrase for phrases in choices.values() for phrase in phrases)]
    (site.folder / "course/04-new.md").write_text("\n\n---\n\n".join(f"# {title}" for title in titles))
    site.lector("process", "course", "nothing.jsonl")
    assert site.query(f"SELECT recipe FROM versions WHERE number > {version}") == [(recipe,)]

    token = site.lector("token", "create", "test", "--all-courses").strip()
    with site.running("serve", LECTOR_WEB__STAGES="false") as server:
        rows = server.request("GET", "/api/v1/courses/1/matrix", token=token).json()["items"]
    found = {titles[row["page"] - 1]: row["topic"] for row in rows if row["material"] == "04-new.md"}
    assert found["Erosion"] == "Erosion"
    assert [found[phrase] for phrase in choices["pin"]] == choices["pin"]
    assert {found[phrase] for phrase in choices["merge"]} == {choices["merge"][0]}
    assert not set(choices["hide"]) & {row["topic"] for row in rows}


def test_the_service_goes_on_from_its_checkpoint_with_the_same_metrics(site, released, learning_locker):
    assert "lector_events" in released["metrics"]
    assert losses(released["metrics"], observe.metrics_of_a_run(site, learning_locker)) == []


def test_the_service_delivers_the_queued_outbox_byte_for_byte(site):
    queued = site.query("SELECT body FROM statements JOIN deliveries ON statement = id ORDER BY id")
    assert len(queued) > 100
    counts = "SELECT count(*) FROM versions UNION ALL SELECT count(*) FROM statements"
    before, checked = site.query(counts), site.status()["courses"][0]["checked"]

    def is_done():
        status = site.status()
        return not status["sinks"][0]["queued"] and status["courses"][0]["checked"] != checked

    with site.running("run") as server:
        server.wait_for(is_done, "the outbox to empty and the course to be scanned")
    assert (site.folder / "statements.jsonl").read_bytes() == b"".join(body + b"\n" for (body,) in queued)
    assert site.query(counts) == before


@pytest.fixture(scope="module")
def server(restore):
    with restore().running("serve") as running:
        yield running


def test_routes_answer_the_old_sessions_and_api_token_as_before(server, released):
    requests = released["requests"]
    assert {requests[f"GET {path}"]["status"] for path in ("/teacher/1/", "/api/v1/courses")} == {200}
    today = {request: observe.reply(server, released["access"], request) for request in requests}
    assert losses(requests, today) == []


@pytest.mark.parametrize("role", ["teacher", "student"])
def test_an_old_link_lets_its_holder_in(server, released, role):
    entered = server.request("GET", released["access"][role]["link"])
    assert (entered.status_code, entered.headers.get("location")) == (303, f"/{role}/1/")
    session = entered.headers["set-cookie"].partition(";")[0]
    assert server.request("GET", f"/{role}/1/", session=session).status_code == 200


def test_an_old_reading_ticket_still_records(site, released):
    access = released["access"]
    report = {"ticket": access["ticket"], "actions": [{"kind": "open", "at": access["ticket_ms"]}]}
    with site.running("serve", LECTOR_WEB__STAGES="false") as server:
        answer = server.request(
            "POST", "/student/1/reading", session=access["student"]["session"], json=report
        )
    assert answer.status_code == 200
    assert answer.json()["recorded"] == 1
    whose = (
        f"SELECT key FROM events JOIN learners l ON l.id = learner WHERE time_us = {access['ticket_ms']}000"
    )
    assert site.query(whose) == [("account https://lms.example.org s04",)]


def test_activity_waits_for_the_setting_and_says_so(site):
    with open_store(site.db) as store:
        assert "activity.keep = true" in "\n".join(lines_of(status_of(store, Settings())))
        assert [finding.level for finding in check_activity(Settings(), store)] == ["warning"]
        save_keeping(store, None)
        assert status_of(store, Settings()).activity_off == "upgraded"
        save_keeping(store, True)
        assert status_of(store, Settings()).activity_off is None


def test_past_reading_gets_units_and_nothing_else_changes(site):
    columns = {table: names for table, names in site.columns().items() if table in _COUNTED + _TOTALS}
    before = site.rows(columns)
    by_unit, by_slide = Counter(), Counter()
    for totals, table in ((by_unit, "unit-times"), (by_slide, "slide-times")):
        for row in csv.DictReader(io.StringIO(site.lector("export", table))):
            totals[row["learner"], row["material"], row["day"], row["in_class"]] += float(row["seconds"])
            totals["in a unit"] += float(row["seconds"]) * bool(row.get("unit"))
    ((on_slides,),) = site.query("SELECT sum(time_us) FROM slide_times WHERE slide > 0")
    assert by_unit == pytest.approx({**by_slide, "in a unit": int(on_slides) / 1e6})
    assert site.rows(columns) == before
    assert site.query("SELECT * FROM pending") == []
