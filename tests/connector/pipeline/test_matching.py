"""Reading stays in the course that it names, and decks of one name stay apart."""

import json

import pytest
from sqlalchemy import text

from lector.adapters.materials.base import DeckFile, ListedCourse, Listing
from lector.adapters.xapi.parser import StatementParser
from lector.adapters.xapi.simulated import encode
from lector.connector.analytics.at_risk import assess
from lector.connector.config.clock import system_clock
from lector.connector.pipeline.ingest.reader_reports import ReportedAction, ShownDeck, material_id, record
from lector.connector.store.queries.courses import all_courses, find_course
from lector.connector.store.queries.matrix import course_matrix, stored_decks
from lector.scoring.calendar import Calendar
from lector.scoring.reading import matching
from lector.scoring.reading.events import DAY, Material
from tests.connector.running import Running, settings_of
from tests.connector.site import HOME, VOIDED, lector, sitting, told
from tests.connector.streams import send

ONE, TWO = (f"{HOME}/course/view.php?id={number}" for number in (1, 2))
OURS = sitting("ann", "intro.md", "2024-04-08T09:00", [10, 20], course=ONE)
THEIRS = [
    *sitting("ann", "intro.md", "2024-04-08T11:00", [300], course=TWO),
    *sitting("stranger", "intro.md", "2024-04-09T09:00", [40, 50], course=TWO),
]


def lay_out(site, folder, course, deck="intro.md"):
    site.deck(deck, ["Recursion", "Closures"], course=folder)
    site.describe(f'id = "{course}"\n', course=folder)


def seconds_by_course(site):
    query = "SELECT iri, sum(time_us) FROM slide_times JOIN courses ON id = course GROUP BY iri"
    with site.store.read() as db:
        return {course: int(time_us) / 1e6 for course, time_us in db.execute(text(query))}


def status(site):
    return json.loads(lector("status", "--json", "--db", site.database).stdout)


@pytest.mark.parametrize(
    ("named", "ids", "is_other"),
    [
        (TWO, [ONE], True),
        (TWO, [ONE, TWO], False),
        ("http://LMS.example.org:8080/c/2", [ONE], True),
        ("https://reader.example.org/c/2", [ONE], False),
        ("2", [ONE, "1"], True),
        ("2", [ONE], False),
        (TWO, ["urn:c", "1"], False),
        ("", [ONE, "1"], False),
        ("CS101", [ONE, "CS102"], False),
    ],
)
def test_only_an_id_of_the_same_system_names_another_course(named, ids, is_other):
    assert matching.is_other_course(named, ids) is is_other


def test_reading_of_a_course_that_is_not_built_waits_for_it(site):
    lay_out(site, "one", ONE)
    site.process(OURS, THEIRS)
    assert seconds_by_course(site) == {ONE: 30}
    (waiting,) = status(site)["waiting"]
    assert (waiting["course"], waiting["seconds"]) == (TWO, 390)
    assert "name another course" in waiting["reason"]
    with site.store.read() as db:
        (ann,) = assess(db, find_course(db, ONE), site.settings).students
    assert (ann.student.learner, ann.status) == ("ann", "ok")

    events = site.folder / "events.jsonl"
    events.write_bytes(b"\n".join(map(encode, THEIRS)))
    examined = " ".join(lector("doctor", events, "--config", settings_of(site)).stdout.split())
    assert "name another course" in examined
    assert "ids = " not in examined

    lay_out(site, "two", TWO)
    site.process()
    assert seconds_by_course(site) == {ONE: 30, TWO: 390}
    assert VOIDED not in {one["verb"]["id"] for one in site.statements()}


def test_on_kafka_nothing_is_sent_under_the_course_that_was_built_first(sqlite_site, kafka):
    site, topic = sqlite_site, kafka.new_topic()
    lay_out(site, "one", ONE)
    site.refresh()
    send(kafka, topic, [*OURS, *THEIRS])
    with Running(settings_of(site, kafka=kafka, topic=topic)) as service:
        service.wait_for(lambda: sum(one["seconds"] for one in status(site)["waiting"]) == 390)
        service.wait_for(lambda: seconds_by_course(site) == {ONE: 30})
        lay_out(site, ".two", TWO)
        (site.courses / ".two").rename(site.courses / "two")
        service.wait_for(lambda: seconds_by_course(site) == {ONE: 30, TWO: 390})
        service.wait_for(lambda: told(site.statements())[0].keys() == site.to_tell().keys())
    studied = [one for one in site.statements() if one["verb"]["id"] != VOIDED]
    theirs = [one for one in studied if one["actor"]["account"]["name"] == "stranger"]
    assert {one["context"]["contextActivities"]["parent"][0]["id"] for one in theirs} == {TWO}


def count_as_the_first_release_did(site, monkeypatch):
    """Match by name in any course, and then run the query with which the migration notes that."""
    with monkeypatch.context() as patch:
        patch.setattr(matching, "is_other_course", lambda named, ids: False)
        site.process(OURS, THEIRS)
    with site.store.write() as db:
        db.execute(
            text("INSERT INTO loose_matches SELECT DISTINCT material, course FROM readings WHERE named = 0")
        )
    assert seconds_by_course(site) == {ONE: 420}


def test_an_old_store_changes_only_once_the_preview_is_confirmed(site, monkeypatch):
    lay_out(site, "one", ONE)
    count_as_the_first_release_did(site, monkeypatch)
    assert "lector rematch" in lector("status", "--db", site.database).stdout
    before = site.statements()
    shown = lector("rematch", "--db", site.database).stdout
    assert f"in {TWO}: 390 s of 2 learners would leave {ONE}" in shown
    assert "totals of 2 learners, and voids 3 statements" in shown
    site.process()
    assert (seconds_by_course(site), site.statements()) == ({ONE: 420}, before)

    lector("rematch", "--yes", "--db", site.database)
    site.derive()
    assert seconds_by_course(site) == {ONE: 30}
    assert sum(one["verb"]["id"] == VOIDED for one in site.statements()) == 3
    assert told(site.statements()) == (site.to_tell(), site.to_tell())
    assert status(site)["misplaced"] == []


def test_a_new_deck_leaves_the_strangers_for_the_preview(sqlite_site, monkeypatch):
    site = sqlite_site
    lay_out(site, "one", ONE)
    count_as_the_first_release_did(site, monkeypatch)
    site.deck("later.md", ["Monads"], course="one")
    site.process()
    # Ann's day has reading of both courses, so it is derived again.
    assert [(one["seconds"], one["learners"]) for one in status(site)["misplaced"]] == [(90, 1)]


def test_an_old_store_heals_by_itself_where_the_named_course_is_followed(site, monkeypatch):
    lay_out(site, "one", ONE)
    lay_out(site, "two", TWO, deck="other.md")
    count_as_the_first_release_did(site, monkeypatch)
    site.process()
    assert seconds_by_course(site) == {ONE: 30}
    assert status(site)["misplaced"] == []


class Listed:
    """A course source whose decks are all called `slides.md`."""

    origin, last_day = "listed", None

    def __init__(self, site, *details):
        paths = [site.deck(f"{n}.md", [f"Topic{'x' * n}"], course=".decks") for n in range(len(details))]
        self.decks = tuple(
            DeckFile(path.stem, "slides.md", path, 0, path.name, ids=(path.stem,), **more)
            for path, more in zip(paths, details, strict=True)
        )

    def listing(self):
        return Listing(ListedCourse(ONE, "One", Calendar("UTC")), self.decks)


def materials(site):
    with site.store.read() as db:
        return [deck.material for deck in stored_decks(db, all_courses(db)[0].number).values()]


@pytest.mark.parametrize(
    ("details", "expected"),
    [
        ([{"section": "Week 1"}], ["slides.md"]),
        ([{"section": "Week 1"}, {"section": "Week 2"}], ["slides.md (Week 1)", "slides.md (Week 2)"]),
        (
            [{"section": "W", "title": "A"}, {"section": "W", "title": "B"}],
            ["slides.md (A)", "slides.md (B)"],
        ),
        ([{}, {}], ["slides.md (1)", "slides.md (2)"]),
    ],
)
def test_a_file_name_gets_what_tells_it_from_its_namesakes(sqlite_site, details, expected):
    sqlite_site.refresh([Listed(sqlite_site, *details)])
    assert materials(sqlite_site) == expected


def test_decks_of_one_name_are_apart_in_the_reader_the_export_and_the_matrix(site):
    source = Listed(site, {"section": "Week 1"}, {"section": "Week 2"})
    site.refresh([source])
    with site.store.read() as db:
        (course,) = all_courses(db)
        matrix = course_matrix(db, course)
    assert [deck.name for deck in matrix.decks] == ["slides.md (Week 1)", "slides.md (Week 2)"]
    start_ms = (system_clock() // DAY - 1) * DAY // 1000
    for deck, (opened, closed) in zip(matrix.stored, [(0, 10), (20, 50)], strict=True):
        actions = [
            ReportedAction(kind="open", at=start_ms + opened * 1000),
            ReportedAction(kind="close", at=start_ms + closed * 1000, left=1),
        ]
        material = Material(material_id(course.id, deck, matrix.stored), course.id)
        shown = ShownDeck(
            course, f"account {HOME} ann", 1, deck.key, material, deck.label, 1, 0, system_clock()
        )
        record(site.store, StatementParser(site.settings.readers), shown, actions)
    site.derive()

    def exported():
        return {key[1]: seconds for key, seconds in site.slide_times().items()}

    assert exported() == {"slides.md (Week 1)": 10, "slides.md (Week 2)": 30}
    source.decks = source.decks[1:]
    site.refresh([source], live=True)
    site.derive()
    assert exported() == {"slides.md (deleted)": 10, "slides.md": 30}
