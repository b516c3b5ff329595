from datetime import date

import pytest
from sqlalchemy import select

from lector.connector.analytics.risk_models import fitting_model, save_model
from lector.connector.pipeline.outline_edits import edit_topics
from lector.connector.pipeline.topic_choices import stored_choices
from lector.connector.store.launched_courses import ask_for_roster
from lector.connector.store.schema.courses import members
from lector.scoring.risk.model import RiskModel
from tests.connector.web.activities import campus_of, choices, slides
from tests.services.moodle import serve_moodle, small_pdf
from tests.services.platform import CLAIM, Platform, member

pytestmark = pytest.mark.slow

WEEK_1 = slides("Week 1.md", "Agents", "Environments")


def is_refused(page, text):
    return page.status_code == 404 and text in page.text


def names_on_roster(campus):
    with campus.site.store.read() as db:
        return sorted(db.scalars(select(members.c.name)))


def test_a_teachers_launch_sets_a_course_up_and_a_students_does_not(campus):
    assert is_refused(campus.launch("4,Learner,2"), "when a teacher opens")
    assert campus.course(2) is None
    home = campus.launch("3,Instructor,2")
    for page in (
        "",
        "contact",
        "skipped",
        "slides",
        "prerequisites",
        "topics",
        "decks",
        "uploads",
        "downloads",
    ):
        assert home.browser.get(f"{home.url}{page}").status_code == 200, page
    assert campus.launch("4,Learner,2").status_code == 200
    campus.refresh()
    assert campus.site.builds == 0


def test_the_title_and_dates_follow_launches_under_the_overrides(campus):
    def launch(title, end):
        dates = {"course_start": "2040-04-01T00:00:00+00:00", "course_end": f"{end}T00:00:00+00:00"}
        campus.launch("3,Instructor,2", claims={f"{CLAIM}context": {"id": "2", "title": title}}, **dates)

    campus.restart(
        materials={"overrides": {f"{campus.platform.url}/course/view.php?id=2": {"language": "ja"}}}
    )
    launch("AI", "2040-07-01")
    assert (campus.course(2).title, campus.course(2).language) == ("AI", "ja")
    launch("AI 2040", "2040-08-01")
    campus.refresh()
    assert (campus.course(2).title, campus.course(2).calendar.last_day) == ("AI 2040", date(2040, 8, 1))


def test_the_administrator_can_stop_new_courses_and_keep_the_old(campus):
    campus.launch("3,Instructor,2")
    campus.restart(lti={"set_up_courses": False})
    campus.refresh()
    assert is_refused(campus.launch("3,Instructor,5"), "lti.set_up_courses")
    assert campus.launch("4,Learner,2").status_code == 200


def test_the_courses_of_a_removed_platform_are_no_longer_followed(campus):
    campus.upload(WEEK_1)
    campus.restart(lti={"platform_id": "https://other.example.org"})
    assert campus.refresh() == []
    campus.restart()
    assert is_refused(campus.launch("4,Learner,2"), "when a teacher opens")
    campus.refresh()
    assert (campus.launch("4,Learner,2").status_code, len(campus.decks(2))) == (200, 1)


def test_a_folder_launches_until_it_leaves_the_settings(campus):
    campus.site.deck("a.md", ["Recursion"])
    campus.site.describe('ids = ["2"]')
    campus.restart(materials={"roots": [campus.site.courses]}, lti={"set_up_courses": False})
    campus.refresh()
    assert campus.launch("4,Learner,2").status_code == 200
    campus.restart(materials={"roots": [campus.site.folder / "unmounted"]}, lti={"set_up_courses": False})
    campus.refresh()
    assert campus.launch("4,Learner,2").status_code == 200
    campus.restart()  # Settings that name no course leave it to the worker that may be following it.
    campus.refresh()
    assert campus.launch("4,Learner,2").status_code == 200
    campus.restart(materials={"roots": [campus.site.courses / "c"]})
    campus.refresh()
    assert is_refused(campus.launch("4,Learner,2"), "not set up")
    assert campus.launch("3,Instructor,2").status_code == 200
    assert campus.decks(2) == []


def test_a_store_that_process_filled_launches_and_keeps_its_decks(campus):
    campus.site.deck("a.md", ["Recursion"])
    campus.site.describe(f'id = "{campus.platform.url}/course/view.php?id=2"')
    campus.restart(materials={"roots": [campus.site.courses]})
    campus.site.refresh()
    campus.restart()
    picker = campus.picker()
    campus.refresh()
    assert "cannot be uploaded here" in campus.submit(picker, WEEK_1).text
    ((_, link),) = campus.select(picker, chosen=[choices(picker)["a.md 1 slide"]])
    assert "Recursion" in campus.launch("4,Learner,2", **link).text


@pytest.mark.parametrize("description", ['id = "{}/course/view.php?id=2"', 'ids = ["2"]'])
def test_a_folder_added_later_takes_the_course_over_with_its_uploads(campus, description):
    (link,) = campus.upload(WEEK_1)
    campus.site.deck("a.md", ["Recursion"])
    campus.site.describe(description.format(campus.platform.url))
    campus.restart(materials={"roots": [campus.site.courses]})
    campus.refresh()
    campus.launch("3,Instructor,2")
    campus.refresh()
    page = campus.launch("4,Learner,2", **link)
    listed = page.browser.get(str(page.url).rpartition("/")[0]).text
    assert ("a.md" in listed, "Week 1" in listed) == (True, True)


def test_the_roster_is_cached_and_its_failure_hides_no_upload(campus):
    platform = campus.platform
    platform.rosters["12"] = [member("3", "Instructor", name="Tina"), member("4", name="Alice")]
    campus.launch("3,Instructor,12", claims=platform.roster_claim(12))
    campus.refresh()
    platform.rosters["12"].append(member("5", name="Bob"))
    campus.refresh()
    assert names_on_roster(campus) == ["Alice", "Tina"]
    for _ in range(2):
        with campus.site.store.write() as db:
            ask_for_roster(db, campus.course(12).number)
        (update,) = campus.refresh()
        platform.rosters.pop("12", None)
    assert "The roster could not be fetched" in update.warnings[0]
    campus.upload(WEEK_1, course=12)
    assert (names_on_roster(campus), len(campus.decks(12))) == (["Alice", "Bob", "Tina"], 1)


def test_a_copy_inherits_the_topic_choices_once(campus):
    def pinned(number):
        with campus.site.store.read() as db:
            return stored_choices(db, campus.course(number).number).teachers.pin

    campus.upload(WEEK_1)
    edit_topics(campus.site.store, campus.course(2).number, "pin", ["Rationality"])
    campus.launch("3,Instructor,7", history="2")
    assert pinned(7) == ("Rationality",)
    edit_topics(campus.site.store, campus.course(7).number, "undo", ["Rationality"])
    campus.launch("3,Instructor,7", history="2,1")
    assert (pinned(2), pinned(7)) == (("Rationality",), ())


def test_a_copy_prefers_its_nearest_ancestors_risk_model(campus):
    topics = {1: ("a", "b"), 2: ("a", "z"), 5: ("a", "b")}
    for number, known in topics.items():
        campus.launch(f"3,Instructor,{number}")
        course = campus.course(number)
        with campus.site.store.write() as db:
            save_model(db, course.number, RiskModel("lector-risk-1", course.id, 1, known, ()))
    campus.launch("3,Instructor,7", history="2,1")
    with campus.site.store.read() as db:
        assert fitting_model(db, campus.course(7), ["a", "b"], []).course == campus.course(2).id


@pytest.mark.parametrize(("format", "fits"), [("lector-risk-1", True), ("lector-risk-2", False)])
def test_the_first_release_s_model_fits_a_course_that_now_has_fewer_topics(campus, format, fits):
    campus.launch("3,Instructor,1")
    with campus.site.store.write() as db:
        save_model(db, campus.course(1).number, RiskModel(format, "urn:last-year", 1, tuple("abcde"), ()))
    with campus.site.store.read() as db:
        assert bool(fitting_model(db, campus.course(1), ["a", "b", "z"], [])) == fits


@pytest.fixture
def with_token(sqlite_site, shared):
    """A campus whose platform is a Moodle that lists course 2. `follow` restarts it with a token."""
    with serve_moodle(shared / "moodle-replies") as moodle, Platform() as platform:
        platform.issuer = moodle.url
        with campus_of(sqlite_site, platform) as campus:

            def follow(**limits):
                campus.restart(
                    moodle={"url": moodle.url, "token": moodle.token, "requests_per_s": 1000} | limits
                )
                campus.refresh()

            campus.moodle, campus.follow = moodle, follow
            yield campus


def test_a_token_added_later_joins_the_uploads_and_gives_the_roster(with_token):
    campus = with_token
    (link,) = campus.upload(WEEK_1)
    (before,) = campus.decks(2)
    campus.follow()
    *listed, after = campus.decks(2)
    assert listed
    assert (after.number, after.key, after.ids) == (before.number, before.key, before.ids)
    assert "Agents" in campus.launch("4,Learner,2", claims=campus.platform.roster_claim(2), **link).text
    campus.refresh()
    assert "/mod/lti/token.php" not in campus.platform.requests
    campus.moodle.fail("*", "error.invalid_token")
    campus.restart(moodle=campus.site.settings.moodle)
    campus.refresh()
    assert len(campus.decks(2)) == len(listed) + 1


def test_the_picker_has_moodle_asked_for_a_file_that_was_just_added(with_token):
    campus = with_token
    campus.follow()
    campus.launch("3,Instructor,2")
    campus.refresh()
    campus.moodle.add_module(30, name="Just added", visible=0)
    campus.moodle.put_file(30, "new.pdf", small_pdf("Planning"))
    picker = campus.picker()
    assert "still reading" in picker.text
    campus.refresh()
    again = picker.browser.get(str(picker.url))
    assert "still reading" not in again.text
    assert "Just added new.pdf · 1 slide hidden or restricted" in choices(again)


def test_an_upload_made_during_a_scan_of_an_ended_course_does_not_wait_a_day(campus):
    campus.launch("3,Instructor,2", course_start="2001-04-01T00:00:00Z", course_end="2001-07-01T00:00:00Z")
    picker, model = campus.picker(), campus.site.model
    campus.select(picker, WEEK_1)
    campus.site.model = lambda *given: campus.select(picker, slides("late.md", "Logic")) and model(*given)
    campus.refresh()
    campus.site.model = model
    campus.refresh()
    assert [deck.title for deck in campus.decks(2)] == ["Week 1", "late"]


def test_a_course_that_the_token_has_not_listed_yet_launches_and_says_so(with_token):
    with_token.follow()
    assert "still reading" in with_token.picker(40).text
    (link,) = with_token.upload(WEEK_1, course=40)
    assert "Agents" in with_token.launch("4,Learner,40", **link).text


@pytest.mark.parametrize("limit", ["courses", "categories"])
def test_the_tokens_limits_hold_for_launches(with_token, limit):
    campus = with_token
    campus.launch("3,Instructor,40")
    campus.follow(**{limit: [campus.moodle.course["id" if limit == "courses" else "categoryid"]]})
    assert campus.launch("3,Instructor,2").status_code == 200
    assert all(is_refused(campus.launch(f"3,Instructor,{number}"), "does not follow") for number in (40, 41))
    campus.follow(courses=[77])
    assert all(is_refused(campus.launch(f"3,Instructor,{number}"), "does not follow") for number in (2, 77))
