import pytest
from sqlalchemy import func, select

from lector.connector.access.sessions import grant_deck, user_of
from lector.connector.access.sign_ins import check_session, expiry_s
from lector.connector.access.signed_tokens import Session, sign
from lector.connector.access.signing_keys import revoke_everything, signing_secret
from lector.connector.admin.erasure import forget
from lector.connector.admin.restore.run import pause_publishing
from lector.connector.config.clock import system_clock
from lector.connector.store.schema.people import launch_details, sign_ins
from lector.scoring.reading.events import DAY
from tests.connector.web.people import enter, heading, launch, link

pytestmark = pytest.mark.slow

TINA, ALICE, BOB = "tina,Instructor,2", "alice,Learner,2", "bob,Learner,2"
REPLACED = (401, "Somebody else has signed in in this browser")
SIGNED_OUT = (401, "You are signed out")


def rows(tool, table=sign_ins):
    with tool.site.store.read() as db:
        return db.scalar(select(func.count()).select_from(table))


def token_of(tab):
    return next(
        one.value for one in tab.browser.cookies.jar if tab.home.endswith(one.path) and one.name == "lector"
    )


def session_of(tool, tab):
    return check_session(tool.site.store, token_of(tab), "")


def with_cookie(tool, tab, token):
    """Ask for the tab's page from a browser that has nothing but this session cookie."""
    return tool.browser().get(tab.home, headers={"Cookie": f"lector={token}"})


def unstored_cookie(tool, tab, form_token):
    """A cookie for the tab's pages as the first release made them, with no row on the server."""
    own, store = session_of(tool, tab), tool.site.store
    learner = own.learner if own.role == "student" else 0
    return sign(
        signing_secret(store), Session(own.course, learner, expiry_s(store, 1), own.role, "", form_token)
    )


def test_another_persons_sign_in_ends_every_earlier_session_in_that_browser(tool):
    first = launch(tool, TINA)
    second, elsewhere = launch(tool, "tina,Learner,3", first.browser), launch(tool, TINA)
    tokens = {tab: token_of(tab) for tab in (first, second)}
    assert [tab.get().status_code for tab in tokens] == [200, 200]
    alice = launch(tool, ALICE, first.browser)
    assert [heading(tab.get()) for tab in tokens] == [REPLACED] * 2
    assert [heading(with_cookie(tool, *pair)) for pair in tokens.items()] == [REPLACED] * 2
    assert (alice.get().status_code, elsewhere.get().status_code) == (200, 200)


def test_a_sign_in_that_came_without_the_browsers_cookies_ends_the_earlier_one_too(sqlite_tool):
    teacher, alice = launch(sqlite_tool, TINA), launch(sqlite_tool, ALICE)
    token = token_of(teacher)
    teacher.browser.cookies.update(alice.browser.cookies)
    assert heading(teacher.get()) == REPLACED
    assert heading(with_cookie(sqlite_tool, teacher, token)) == REPLACED


def test_each_teachers_link_is_a_person_of_its_own_and_a_students_link_is_that_student(sqlite_tool):
    tool = sqlite_tool
    teacher = enter(tool, link(tool))
    token = token_of(teacher)
    enter(tool, link(tool), teacher.browser)
    assert heading(with_cookie(tool, teacher, token)) == REPLACED
    alice = launch(tool, "alice,Learner,3")
    assert enter(tool, link(tool, "alice"), alice.browser).page.status_code == 200
    assert alice.get().status_code == 200


def test_grants_add_up_in_one_browser_and_pass_to_nobody_else(tool):
    def granted(tab):
        return user_of(tool.site.store, tool.site.settings, session_of(tool, tab)).granted_decks

    first = launch(tool, ALICE)
    grant_deck(tool.site.store, session_of(tool, first), 11)
    second = launch(tool, ALICE, first.browser)
    grant_deck(tool.site.store, session_of(tool, second), 12)
    assert granted(first) == {11, 12}
    assert first.post("signed-in").status_code == 204
    assert granted(launch(tool, ALICE)) == set()
    assert granted(launch(tool, "alice,Learner,3", first.browser)) == set()
    assert granted(launch(tool, BOB, first.browser)) == set()
    assert first.post("signed-in").status_code == 403
    assert granted(launch(tool, ALICE, first.browser)) == set()


def test_signing_out_ends_all_of_that_persons_sessions_and_nobody_elses(tool):
    here, phone, bob = launch(tool, ALICE), launch(tool, "alice,Learner,3"), launch(tool, BOB)
    token = token_of(here)
    assert heading(here.post("leave")) == (200, "You are signed out")
    assert [heading(phone.get()), heading(with_cookie(tool, here, token))] == [SIGNED_OUT] * 2
    assert bob.get().status_code == 200
    assert launch(tool, ALICE, here.browser).get().status_code == 200


@pytest.mark.parametrize("since", [ALICE, BOB, TINA])
def test_signing_out_works_from_an_older_tab(sqlite_tool, since):
    older, phone = launch(sqlite_tool, ALICE), launch(sqlite_tool, ALICE)
    newer = launch(sqlite_tool, since, older.browser)
    assert [older.post("leave").status_code for _ in range(2)] == [200, 200]
    assert (newer.get().status_code, phone.get().status_code) == (401, 401)


def test_a_tab_whose_sign_in_has_expired_still_signs_out(sqlite_tool):
    older = launch(sqlite_tool, ALICE)
    sqlite_tool.site.store.clock = lambda: system_clock() + DAY
    newer = launch(sqlite_tool, ALICE, older.browser)
    assert rows(sqlite_tool) == 1
    assert older.post("leave", {"Sec-Fetch-Site": "same-origin"}).status_code == 200
    assert newer.get().status_code == 401


def test_another_site_cannot_sign_anybody_out(sqlite_tool):
    alice, bob = launch(sqlite_tool, ALICE), launch(sqlite_tool, BOB)
    for headers in ({}, {"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}):
        for token in ("", "0" * 32, bob.form["form_token"]):
            assert alice.post("leave", headers, form_token=token).status_code == 403
    assert (alice.get().status_code, bob.get().status_code) == (200, 200)


def test_a_cookie_without_a_row_works_and_can_be_ended(tool):
    alice, teacher = launch(tool, ALICE), launch(tool, TINA)
    seen, unseen = (unstored_cookie(tool, alice, digit * 32) for digit in "12")
    teachers = unstored_cookie(tool, teacher, "3" * 32)
    assert [with_cookie(tool, *pair).status_code for pair in ((alice, seen), (teacher, teachers))] == [
        200,
        200,
    ]
    shared = {"Cookie": f"lector={teachers}; lector-browser={alice.browser.cookies['lector-browser']}"}
    assert heading(tool.browser().get(teacher.home, headers=shared)) == REPLACED
    alice.post("leave")
    assert [heading(with_cookie(tool, alice, token)) for token in (seen, unseen)] == [SIGNED_OUT] * 2


@pytest.mark.parametrize("restore", [False, True])
def test_revoking_and_restoring_delete_every_sign_in(sqlite_tool, restore):
    alice, site = launch(sqlite_tool, ALICE), sqlite_tool.site
    pause_publishing(site.store, site.settings) if restore else revoke_everything(site.store)
    assert (alice.get().status_code, rows(sqlite_tool)) == (401, 0)


def test_an_erased_learner_is_told_so_and_leaves_no_row(tool):
    alice, address = launch(tool, ALICE, name="Alice"), link(tool, "alice")
    assert (rows(tool), rows(tool, launch_details)) == (2, 1)
    forget(tool.site.store, "alice", void=False)
    pages = (alice.get(), enter(tool, address).page, launch(tool, ALICE).page)
    assert [heading(page)[1] for page in pages] == ["Your data has been erased"] * 3
    assert (rows(tool), rows(tool, launch_details)) == (0, 0)


def test_an_erased_teacher_still_teaches_without_being_stored(sqlite_tool):
    launch(sqlite_tool, TINA)
    forget(sqlite_tool.site.store, "tina", void=False)
    assert (launch(sqlite_tool, TINA).get().status_code, rows(sqlite_tool, launch_details)) == (200, 0)


def test_a_student_at_a_teachers_address_is_told_whose_page_it_is(sqlite_tool):
    alice = launch(sqlite_tool, ALICE)
    address = alice.home.replace("student", "teacher")
    assert heading(alice.browser.get(address)) == (403, "This page is for teachers")
    assert heading(sqlite_tool.browser().get(address)) == (401, "Please come in through your course")
