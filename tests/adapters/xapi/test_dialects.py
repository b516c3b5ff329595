import json

import pytest
from pydantic import ValidationError

from lector.adapters.parsed_records import MaterialChanged
from lector.adapters.xapi.parser import StatementParser
from lector.adapters.xapi.settings import ReaderSettings
from lector.scoring.reading.events import CLOSE, MOVE, OPEN, OTHER, READ, STAY, TERMINATE, Material
from tests.adapters.xapi.statements import AS, BOOK, PROGRESSED, TIME, X, one, pages, read, statement, turn

ENDING_POINT = "http://id.tincanapi.com/extension/ending-point"
LATER = "https://profiles.example.org/ebook/v2#"


def fields(**positions):
    return {"extensions": {X + key: value for key, value in positions.items()}}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (statement(AS + "open"), (OPEN, None, None)),
        (turn(), (MOVE, None, 2)),
        (turn("1.20E+01"), (MOVE, None, 12)),
        (turn("3", context=fields(startPosition=1.0)), (MOVE, 1, 3)),
        (turn(context={"extensions": [], "contextActivities": []}), (MOVE, None, 2)),
        (statement(result={"extensions": {LATER + "end-position": 4}}), (MOVE, None, 4)),
        (statement(AS + "close", result=fields(endPosition=3)), (CLOSE, 3, None)),
        (statement(AS + "close"), (CLOSE, None, None)),
        (statement("https://w3id.org/xapi/adb/verbs/noted", result=fields(pageNumber=5)), (STAY, 5, 5)),
    ],
)
def test_ebook(fields, expected):
    event = one(fields)
    assert (pages(event), event.material, event.duration_us) == (expected, Material(BOOK), None)


@pytest.mark.parametrize(
    ("duration", "seconds"),
    [
        ("PT1M2.25S", 62.25),
        ("P12.5S", 12.5),
        ("PT0,5S", 0.5),
        ("PT-3S", 0),
        ("P1M", 30 * 86_400),
        ("P", None),
        (3, None),
    ],
)
def test_a_read_has_its_duration_or_is_a_plain_move(duration, seconds):
    result = fields(endPosition=4) | {"duration": duration}
    event = one(statement(AS + "read", context=fields(startPosition=2), result=result))
    assert pages(event) == (MOVE if seconds is None else READ, 2, 4)
    assert event.duration_us == (seconds and seconds * 10**6)


def test_a_read_over_a_vast_range_of_pages_is_rejected():
    result = fields(startPosition=1, endPosition=10**9) | {"duration": "PT1S"}
    assert "at most 1,000 pages" in one(statement(AS + "read", result=result)).reason


@pytest.mark.parametrize(
    ("kind", "context", "expected"),
    [
        ("https://w3id.org/xapi/ebook/activity-types/viewer", {}, TERMINATE),
        ("", fields(terminationReason="user"), TERMINATE),
        ("https://w3id.org/xapi/video/activity-type/video", {}, OTHER),
        ("", {}, OTHER),
    ],
)
def test_only_a_readers_terminated_ends_the_reading(kind, context, expected):
    viewer = {"id": "https://reader.example.org", "definition": {"type": kind}}
    event = one(statement("http://adlnet.gov/expapi/verbs/terminated", object=viewer, context=context))
    assert (event.operation, event.material) == (expected, None)


@pytest.mark.parametrize("page", [None, 0, -1, 1.5, "two", "1,000", True, 2**31, [1]])
def test_a_turn_needs_a_page(page):
    assert one(turn(page)).reason.startswith("no page: endPosition")


@pytest.mark.parametrize(
    "fields",
    [
        statement(result={"extensions": {"https://w3id.org/xapi/cmi5/result/extensions/progress": 40}}),
        statement(context={"extensions": {ENDING_POINT: "next unit"}}),
        statement(object={"id": BOOK, "definition": {"type": "http://adlnet.gov/expapi/activities/module"}}),
        statement(AS + "open", object={"id": BOOK, "definition": {"type": AS + "video"}}),
    ],
)
def test_the_same_verbs_on_other_things_are_not_reading(fields):
    assert (one(fields).operation, one(fields).material) == (OTHER, None)


def test_the_course_is_found_by_type_in_an_object_or_an_array():
    course = {"id": "urn:c", "definition": {"type": "http://adlnet.gov/expapi/activities/course"}}
    for activities in ({"parent": course}, {"parent": [{"id": "urn:week"}], "grouping": [course]}):
        assert one(turn(context={"contextActivities": activities})).material.course == "urn:c"


def bookroll(name, page="3", nested=False):
    keys = {"operation_name": name, "contents_id": "c9", "page_no": page, "version": 2}
    extensions = {"urn:x/all": keys} if nested else {f"urn:x/{key}": value for key, value in keys.items()}
    contents = {"id": BOOK, "definition": {"extensions": extensions}}
    return statement(AS + "read", object=contents, context={"extensions": {"urn:x/context_id": 12}})


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("OPEN", (OPEN, None, 3)),
        ("OPEN\0", (OPEN, None, 3)),
        ("next", (MOVE, 3, 4)),
        ("PREV", (MOVE, 3, 2)),
        ("BOOKMARK JUMP", (MOVE, 3, None)),
        ("ADD_MEMO", (STAY, 3, 3)),
        ("CLOSE_RECOMMENDATION", (STAY, 3, 3)),
        ("CLOSE", (CLOSE, 3, None)),
    ],
)
def test_bookroll(name, expected, nested):
    event = one(bookroll(name, nested=nested))
    assert (pages(event), event.material) == (expected, Material("c9", "12", "2"))


def test_bookroll_jumps_and_changes():
    assert pages(one(bookroll("PAGE_JUMP"), jump_page="shown")) == (MOVE, None, 3)
    for name in ("EDIT_CONTENTS", "REGIST CONTENTS", "REGISTER_CONTENTS", "update contents"):
        assert one(bookroll(name, None)) == one(bookroll(name)) == MaterialChanged("c9")
    assert one(bookroll("NEXT", "")).reason.startswith("no page")


def h5p(library, id="urn:h5p:1", verb=PROGRESSED):
    category = {"category": [{"id": f"http://h5p.org/libraries/H5P.{library}-1.22"}]}
    content = {"id": id, "definition": {"extensions": {ENDING_POINT: 4}}}
    return statement(verb, object=content, context={"contextActivities": category})


def test_h5p_counts_slides_but_not_the_questions_on_them():
    slide, question = one(h5p("CoursePresentation")), one(h5p("QuestionSet", "urn:h5p:1?subContentId=ab-1"))
    assert (pages(slide), pages(question)) == ((MOVE, None, 4), (OTHER, None, None))
    assert slide.material == question.material == Material("urn:h5p:1", closes=False)


@pytest.mark.parametrize("place", ["object", "context", "result"])
def test_trax_logs_turns_a_slide_only_where_it_names_one(place):
    verb, id = "http://vocab.xapi.fr/verbs/navigated-in", "https://m.example.org/xapi/activities/hvp/86e1"
    slide = {"extensions": {ENDING_POINT: 4}}
    parts = {"object": {"id": id}} | {place: {"id": id, "definition": slide} if place == "object" else slide}
    turned, viewed = one(statement(verb, **parts)), one(statement(verb, object={"id": id}))
    answered = one(statement("http://adlnet.gov/expapi/verbs/passed", object={"id": f"{id}/item/ab"}))
    assert (pages(turned), viewed.operation, answered.operation) == ((MOVE, None, 4), OTHER, OTHER)
    assert turned.material == viewed.material == answered.material == Material(id, closes=False)
    assert one(statement(verb)).material is None


def test_every_recorded_statement_is_read(shared):
    files = sorted(shared.glob("statements/*/*.json"))
    assert len(files) >= 15
    for file in files:
        [event] = read(file.read_bytes(), fallback_us=TIME)
        [name] = StatementParser(ReaderSettings()).dialects_of(file.read_bytes())
        if "chapter_viewed" in file.name:
            assert (name, event.operation, event.left) == ("moodle-book", MOVE, None)
            assert f"chapterid={event.shown}" in json.loads(file.read_bytes())[0]["object"]["id"]
            assert event.material.id == "http://www.example.org/mod/book/view.php?id=1"
            assert "/course/view.php?id=" in event.material.course
            assert (event.material.closes, event.material.pages_by_id) == (False, True)
        elif "mod_page" in file.name:
            assert (event.operation, event.shown, event.material.closes) == (MOVE, 1, False)
            assert "/mod/page/view.php?id=" in event.material.id
        else:
            assert event.operation == OTHER
            assert name == ("moodle-file-view" if "mod_resource" in file.name else "other")
            assert event.material or "mod_book" not in file.name


VIEWER = {
    "name": "viewer",
    "verbs": {"urn:v:turned": "move", "urn:v:noted": "stay"},
    "material_pattern": r"^(https://viewer\.example\.org/[^#]+)",
    "page": ["object", "id"],
    "page_pattern": "#page=([0-9]+)",
    "first_page": 0,
}


@pytest.mark.parametrize(("page_is", "expected"), [("left", (MOVE, 3, None)), ("shown", (MOVE, None, 3))])
def test_a_described_reader(page_is, expected):
    described, deck = [VIEWER | {"page_is": page_is}], "https://viewer.example.org/a.pdf"

    def of(verb, id):
        return one(statement(verb, object={"id": id}), described=described)

    assert pages(of("urn:v:turned", deck + "#page=2")) == expected
    assert pages(of("urn:v:noted", deck + "#page=2")) == (STAY, 3, 3)
    assert of("urn:v:printed", deck).material == Material(deck, closes=False)
    assert of("urn:v:turned", BOOK).operation == OTHER
    assert "viewer" in of("urn:v:turned", deck).reason


@pytest.mark.parametrize("pattern", ["(", "page"])
def test_a_bad_pattern_is_a_wrong_setting(pattern):
    with pytest.raises(ValidationError, match="page_pattern"):
        ReaderSettings(described=[VIEWER | {"page_is": "left", "page_pattern": pattern}])
