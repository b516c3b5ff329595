"""What a student does in a real browser, and the slide times that `lector serve` stores for it."""

import json
import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect
from sqlalchemy import func, select

from lector.connector.config.clock import system_clock
from lector.connector.store.schema.events import dirty
from lector.scoring.reading.events import DAY
from tests.connector.site import lector, sitting
from tests.connector.web.test_browser import serving, verbs, wait_until_fetched

TITLES = ["Recursion", "Closures", "Monads"]
# The page notes when its slides came and went, so that a slow machine changes no expectation.
NOTE_TIMES = """
    window.shown = {};
    window.hiddenAt = [];
    document.addEventListener("slide-shown", ({ detail }) => (shown[detail.page] ??= Date.now() / 1000));
    document.addEventListener("slide-hidden", () => hiddenAt.push(Date.now() / 1000));
    new BroadcastChannel("lector:reading").onmessage = ({ data }) => {
        if (data.claim === null) window.handedBack ??= Date.now() / 1000;
        else window.claimed = data.claim / 1000;
    };
    addEventListener("pagehide", () => {
        if (Object.keys(shown).length) localStorage.leftAt = Date.now() / 1000;
    });
"""


def about(seconds):
    return pytest.approx(seconds, abs=0.7)


class Student:
    """One browser profile, in a course with `graphs.pdf` and `a.md`."""

    def __init__(self, site, platform, service, context):
        self.site, self.platform, self.service, self.context = site, platform, service, context

    def launch(self, page=None, name="7"):
        page = page or self.context.new_page()
        page.goto(f"{self.platform.url}/window?hint={name},Learner,2")
        expect(page.get_by_role("link", name="Slides", exact=True)).to_be_visible()
        self.home = page.url
        return page

    def open(self, deck, page=None):
        """Returns the window, and when its first slide appeared."""
        page = page or self.context.new_page()
        page.goto(f"{self.home}decks")
        page.get_by_role("link", name=deck).first.click()
        page.wait_for_url(re.compile(r"decks/\d+"))
        page.wait_for_function("() => Object.keys(shown).length")
        return page, page.evaluate("() => Object.values(shown)[0]")

    def seconds(self, closings):
        """Waits until this many closings are counted, and returns the seconds by deck and page."""

        def counted():
            closed = verbs(self.site.statements()).count("close") >= closings
            with self.site.store.read() as db:
                return closed and not db.scalar(select(func.count()).select_from(dirty))

        self.service.wait_for(counted, 30)
        return {key[1:3]: seconds for key, seconds in self.site.slide_times().items()}


@pytest.fixture
def student(sqlite_site, platform, chromium):
    sqlite_site.deck("a.md", TITLES)
    with serving(sqlite_site, platform) as service, chromium.new_context(ignore_https_errors=True) as context:
        errors = []
        context.add_init_script(NOTE_TIMES)
        context.on("weberror", lambda error: errors.append(error.error))
        one = Student(sqlite_site, platform, service, context)
        one.page = one.launch()
        yield one
        assert errors == []


def turn(page, number, after_s=1.5):
    """Reads on, turns to the next page, and returns when it appeared."""
    page.wait_for_timeout(after_s * 1000)
    page.keyboard.press("ArrowRight")
    page.wait_for_function("(number) => shown[number]", arg=number)
    return page.evaluate("(number) => shown[number]", number)


def leave(page, after_s=1.5):
    """Reads on, leaves the reader, and returns when."""
    page.wait_for_timeout(after_s * 1000)
    return page.evaluate("() => (dispatchEvent(new Event('pagehide')), Date.now() / 1000)")


def sign_out(page):
    with page.expect_navigation():
        return page.evaluate("""() => {
            document.querySelector("form[action$=leave] button").click();
            return Date.now() / 1000;
        }""")


def left_at(page):
    """When a reader in this browser was last left."""
    return float(page.evaluate("() => localStorage.leftAt"))


def kept(page):
    return page.evaluate("() => Object.keys(localStorage).filter((key) => key.startsWith('lector:/'))")


def test_slides_inserted_while_the_deck_is_open_get_no_time(student):
    page, first = student.open("a.md")
    page.evaluate("() => document.addEventListener('new-revision', ({ detail }) => (window.newer = detail))")
    student.site.deck("a.md", ["Graphs", "Trees", "Heaps", *TITLES])
    student.service.wait_for(lambda: len(student.service.logged("New matrix")) > 1)
    second = turn(page, 2)
    end = leave(page)
    assert student.seconds(1) == about({("a.md", 4): second - first, ("a.md", 5): end - second})
    assert page.wait_for_function("() => window.newer").json_value() == {"revision": 2}


@pytest.mark.parametrize("other", ["a.md", "graphs.pdf"])
def test_the_first_window_goes_on_counting_when_a_second_is_closed(student, other):
    page, start = student.open("a.md")
    page.wait_for_timeout(1500)
    second, taken = student.open(other)
    turned = turn(second, 2)
    second.wait_for_timeout(1500)
    # The second window takes over when it gets the focus, which may be before its slide appears.
    claimed = page.evaluate("() => (delete window.handedBack, window.claimed)")
    second.goto("about:blank")
    resumed = page.wait_for_function("() => window.handedBack").json_value()
    page.wait_for_timeout(3000)
    closed = left_at(page)
    end = leave(page, after_s=0)
    expected = {("a.md", 1): claimed - start + end - resumed, (other, 2): closed - turned}
    expected[other, 1] = expected.get((other, 1), 0) + turned - taken
    seconds = student.seconds(3)
    assert seconds == about(expected)
    assert sum(seconds.values()) == about(end - start - (taken - claimed) - (resumed - closed))


def test_of_two_windows_side_by_side_the_one_last_used_counts(student):
    left, start = student.open("a.md")
    left.wait_for_timeout(1500)
    right, taken = student.open("graphs.pdf")
    turned = turn(left, 2, after_s=2)
    back = leave(left)
    resumed = right.wait_for_function("() => window.handedBack").json_value()
    end = leave(right)
    assert student.seconds(4) == about(
        {
            ("a.md", 1): taken - start,
            ("a.md", 2): back - turned,
            ("graphs.pdf", 1): turned - taken + end - resumed,
        }
    )


def test_a_slide_that_is_loading_or_has_failed_gives_nobody_time(student):
    held, page = [], student.page
    page.route(
        re.compile(r"/3\.webp"),
        lambda route: held.append(route) if held != [None] else route.continue_(),
    )
    page.route(re.compile(r"/4\.webp"), lambda route: route.abort())
    _, first = student.open("graphs.pdf", page)
    wait_until_fetched(page, "/2.webp", "/1-16.json")
    second = turn(page, 2)

    def turn_away():
        page.wait_for_timeout(1500)
        page.keyboard.press("ArrowRight")
        return page.evaluate("() => hiddenAt.at(-1)")

    second_gone = turn_away()
    page.wait_for_timeout(3000)
    waiting, held[:] = held[:], [None]
    for route in waiting:
        route.continue_()
    third = page.wait_for_function("() => shown[3]").json_value()
    third_gone = turn_away()
    leave(page, after_s=3)
    expected = {1: second - first, 2: second_gone - second, 3: third_gone - third}
    assert student.seconds(2) == about({("graphs.pdf", number): one for number, one in expected.items()})
    assert verbs(student.site.statements()) == ["open", "progressed", "close", "open", "close"]


@pytest.mark.parametrize("answered", [True, False])
def test_the_last_slide_counts_after_signing_out(student, answered):
    page, first = student.open("a.md", student.page)
    if not answered:
        page.route("**/reading", lambda _: None)
    second = turn(page, 2)
    page.wait_for_timeout(1500)
    end = sign_out(page)
    expect(page.locator("#reader")).to_have_count(0)
    assert len(kept(page)) == (0 if answered else 1)
    if not answered:
        page.close()
        student.launch()
    assert student.seconds(1) == about({("a.md", 1): second - first, ("a.md", 2): end - second})


def test_turns_after_a_revocation_arrive_with_the_same_student_s_next_launch(student):
    student.site.deck("b.md", list("ABCDE"))
    student.service.wait_for(lambda: len(student.service.logged("New matrix")) > 1)
    page, start = student.open("b.md", student.page)
    wait_until_fetched(page, "/1-16.json")
    student.service.wait_for(student.site.statements)
    lector("link", "--revoke-all", "--db", student.site.database)
    moments = [start, *(turn(page, number, after_s=1) for number in (2, 3, 4, 5))]
    expect(page.get_by_text("Your session has ended").first).to_be_visible()
    moments.append(leave(page))
    student.launch(page, name="8").wait_for_timeout(1000)
    assert verbs(student.site.statements()) == ["open"]
    student.launch(page)
    assert student.seconds(1) == about({("b.md", n): moments[n] - moments[n - 1] for n in range(1, 6)})
    assert {key[0] for key in student.site.slide_times()} == {"7"}
    expect(page.locator("#reading-refused")).to_be_hidden()


def test_reading_that_will_never_be_accepted_is_reported(student):
    page = student.page
    report = json.dumps({"ticket": "of another store", "actions": [{"kind": "open", "at": 1}]})
    page.evaluate(
        """(report) => {
            const { home, learner } = document.body.dataset;
            localStorage.setItem(`lector:${home}:${learner}:0.5`, report);
        }""",
        report,
    )
    page.reload()
    expect(page.get_by_text("could not be saved")).to_be_visible()
    assert kept(page) == []


def test_back_from_an_advised_slide_shows_the_new_figures(student):
    classmates = (f"account {student.platform.url} s{number}" for number in range(12))
    read = sitting("", "a.md", system_clock() - DAY, [600] * 3)
    student.site.runner.ingest(replace(one, learner=name) for name in classmates for one in read)
    student.seconds(0)
    page = student.page
    page.reload()
    advice = page.locator(".advice li", has_text="Closures")
    expect(advice).to_contain_text(re.compile(r"\b0 s"))
    advice.get_by_role("link").first.click()
    first = page.wait_for_function("() => shown[2]").json_value()
    page.wait_for_timeout(3000)
    page.go_back()
    student.seconds(1)
    (spent,) = (seconds for key, seconds in student.site.slide_times().items() if key[0] == "7")
    assert spent == about(left_at(page) - first)
    expect(advice).to_contain_text(re.compile(rf"\b{round(spent)} s"))
    expect(page.locator(".facts dd").first).to_have_text(f"{round(spent)} s")
