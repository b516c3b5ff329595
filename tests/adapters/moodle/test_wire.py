"""The course that was recorded from a running Moodle in moodle-wire."""

import json

import pytest

from lector.adapters.documents.formats import read_deck
from lector.adapters.moodle.client import CATEGORIES, COURSE_MODULE, COURSES, GRADES, GROUPINGS, USERS
from lector.scoring.availability import AnyOf, InGroup, Released
from lector.scoring.errors import LectorError
from lector.scoring.reading.events import SECOND


@pytest.fixture(autouse=True)
def wire(moodle):
    moodle.replay_wire()


def by_key(listing):
    return {deck.key: deck for deck in listing.decks}


def totals(moodle):
    users = moodle.replies[GRADES]["usergrades"]
    return [item for user in users for item in user["gradeitems"] if item["itemtype"] == "course"]


def test_decks_have_moodles_names_sections_and_order(look):
    assert [(deck.section, deck.title) for deck in look().decks[:7]] == [
        ("Topic 1", "Week 1: Agents"),
        ("Topic 1", "Week 1: Data exploration (PowerPoint)"),
        ("Topic 2", "Week 2 handouts: 02-local-search.pdf"),
        ("Topic 2", "Week 2 handouts: 制約 03 csp.pdf"),
        ("Topic 2", "Notes on search"),
        ("Topic 2", "Page on minimax"),
        ("Topic 3", "HIDDEN Knowledge-based agents"),
    ]


def test_a_subsections_decks_stand_in_its_place(moodle, look):
    moodle.sections[1]["modules"].insert(1, {"id": 90, "modname": "subsection", "instance": 7})
    moodle.sections[3].update(component="mod_subsection", itemid=7)
    assert list(by_key(look()))[:3] == ["1", "6", "7"]


def test_a_page_is_a_deck_of_one_slide(moodle, look):
    page = by_key(look())["5"]
    (slide,) = read_deck(page.path).slides
    assert (page.ids, slide.title) == ((f"{moodle.url}/mod/page/view.php?id=5",), "Page on minimax")
    assert slide.body == "Minimax\nMinimax search with alpha-beta pruning explores game trees."


def test_date_and_group_rules_are_kept_with_the_deck(look):
    decks = by_key(look())
    assert [(decks[key].withheld, decks[key].availability) for key in "16789"] == [
        (False, None),
        (True, None),
        (False, Released(1801440000 * SECOND)),
        (False, InGroup(("1",))),
        (False, Released(1797206400 * SECOND)),
    ]


@pytest.mark.parametrize("condition", [{"id": 4}, {"activity": True}])
def test_a_grouping_needs_its_groups(moodle, look, condition):
    moodle.module(8)["availability"] = json.dumps({"op": "!&", "c": [{"type": "grouping", **condition}]})
    listing = look()
    assert by_key(listing)["8"].withheld
    assert any(GROUPINGS in warning for warning in listing.warnings)
    moodle.offer(COURSE_MODULE, {"cm": {"groupingid": 4}})
    groupings = {"4": [{"groups": [{"id": 2, "name": "Group B"}]}]}
    moodle.offer(GROUPINGS, lambda form: groupings[form["groupingids[0]"]])
    assert by_key(look())["8"].availability == AnyOf((InGroup(("2",), negated=True),))


def test_an_extra_file_is_no_deck_and_a_stealth_activity_is_withheld(moodle, look):
    moodle.replay_wire("after-changes")
    decks, files = by_key(look()), moodle.module(17)["contents"]
    (main,) = [file["filename"] for file in files if file["sortorder"] == 1]
    assert len(files) == 2
    assert [deck.name for key, deck in decks.items() if key.startswith("17")] == [main]
    assert [file["filename"] for file in files if any(map(file["fileurl"].endswith, moodle.downloads))] == [
        main
    ]
    assert (decks["17"].withheld, decks["18"].withheld) == (False, True)


def test_a_deleted_course_fails_alone_and_is_then_asked_for_alone(moodle, connect):
    moodle.copies = [5]
    site = connect(courses=(2, 4, 5))
    two, four, five = site.courses()
    assert len(two.listing().decks) == len(five.listing().decks) > 0
    with pytest.raises(LectorError, match="Moodle lists no course 4 "):
        four.listing()
    moodle.requests.clear()
    site.courses()
    assert [request.form["value"] for request in moodle.requests if request.what == COURSES] == ["2,5", "4"]


@pytest.mark.parametrize("unknown", [(), (90, 91, 92, 93, 94)])
def test_a_category_includes_its_subcategories(moodle, connect, unknown):
    site = connect(courses=(), categories=(2, *unknown))
    assert site.courses() == []
    assert site.warnings == [f"Subcategories are not followed: add {CATEGORIES} to the token's service."]
    moodle.offer(CATEGORIES, moodle.wire("course-list", CATEGORIES, "wide"))
    assert [course.number for course in site.courses()] == [2]
    assert [int(warning.split()[4]) for warning in site.warnings] == list(unknown)


def test_the_roster_gives_groups_and_non_editing_teachers(look):
    listing = look()
    assert listing.separate_groups is True
    assert [(m.learner[-1], m.teacher, m.non_editing, m.group_ids) for m in listing.roster] == [
        ("3", True, False, ()),
        ("4", False, False, ("1",)),
        ("5", False, False, ("1",)),
        ("6", False, False, ("2",)),
        ("7", True, True, ("1",)),
    ]


def test_groups_are_unknown_where_the_token_sees_none(moodle, look):
    for user in moodle.replies[USERS]:
        user.pop("groups", None)
        user["username"] = f"u{user['id']}"
    assert [(m.group_ids, m.username) for m in look().roster[:2]] == [(None, "u3"), (None, "u4")]


@pytest.mark.parametrize(("token", "place", "expected"), [("wide", 0, "34"), ("docs", 1, "345")])
def test_suspended_people_are_left_out_or_the_capability_is_named(moodle, look, token, place, expected):
    everybody, active = moodle.wire("after-changes", USERS), moodle.wire("after-changes", USERS, token, place)
    moodle.offer(USERS, lambda form: active if "onlyactive" in form.values() else everybody)
    listing = look()
    assert "".join(member.learner[-1] for member in listing.roster) == expected
    assert any("moodle/course:enrolreview" in warning for warning in listing.warnings) == (token == "docs")


def test_without_ranges_the_total_is_moodles_percentage(moodle, connect):
    before = connect().courses()[0].listing()
    for total in totals(moodle):
        del total["grademin"], total["grademax"]
        total["percentageformatted"] = total["percentageformatted"].replace(".", ",")
    after = connect().courses()[0].listing()
    assert any(member.score for member in before.roster)
    assert [m.score for m in after.roster] == pytest.approx([m.score for m in before.roster], abs=0.005)
    assert after.warnings == before.warnings == ()


@pytest.mark.parametrize(
    ("changes", "remedy"),
    [
        ({"graderaw": None, "gradedategraded": 1798281782}, "moodle/grade:viewhidden"),
        ({"itemtype": "category"}, "moodle/grade:viewhidden"),
        ({"grademax": None, "percentageformatted": None}, "Show ranges"),
        ({"graderaw": None, "gradedategraded": None}, None),
    ],
)
def test_a_total_that_moodle_keeps_back_gives_a_warning(moodle, look, changes, remedy):
    for total in totals(moodle):
        total.update(changes)
    listing = look()
    assert {member.score for member in listing.roster} == {None}
    assert [remedy in warning for warning in listing.warnings] == [True] * bool(remedy)
