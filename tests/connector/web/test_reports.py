"""The reader's reports: which deck revision they count under, and for whom and how long a ticket holds."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from lxml.html import fromstring
from sqlalchemy import update

from lector.adapters.xapi.parser import StatementParser
from lector.connector.access.signing_keys import revoke_everything
from lector.connector.analytics import figure_cache
from lector.connector.config.clock import system_clock
from lector.connector.store.schema.events import learners
from lector.scoring.reading.events import DAY, SECOND
from tests.connector.site import Site

pytestmark = pytest.mark.slow

TITLES = ["Recursion", "Closures", "Monads"]
LONGER = ["Graphs", "Trees", "Heaps", *TITLES]


def opened(browser):
    """What the reader's page knows of the course's first deck."""
    page = browser.get(re.search(r"decks/\d+", browser.get("decks").text)[0])
    return json.loads(fromstring(page.text).get_element_by_id("reader").get("data-view"))


def report(view, after_s=0):
    """4 s on page 2, and 5 s on page 3."""
    start = view["now"] + after_s * 1000
    actions = [
        {"kind": "open", "at": start},
        {"kind": "turn", "at": start + 4000, "left": 2, "shown": 3},
        {"kind": "close", "at": start + 9000, "left": 3},
    ]
    return {"ticket": view["ticket"], "actions": actions}


def seconds(site):
    site.derive()
    return {key[:3]: spent for key, spent in site.slide_times().items()}


def topics(site):
    return {key[1]: spent for key, spent in site.topic_times().items()}


@pytest.mark.parametrize(
    ("name", "titles", "expected"),
    [
        ("a.md", LONGER, {("alice", "a.md", 5): 4, ("alice", "a.md", 6): 5}),
        ("a.md", ["Closures"], {("alice", "a.md", 1): 4, ("alice", "a.md", None): 5}),
        ("z.md", TITLES, {("alice", "a.md", 2): 4, ("alice", "a.md", 3): 5}),
    ],
    ids=["inserted", "shortened", "renamed"],
)
def test_time_goes_to_the_slides_seen_when_the_deck_changes(tool, name, titles, expected):
    alice, site = tool.launched("alice,Learner,2"), tool.site
    view = opened(alice)
    (site.courses / "2/a.md").unlink()
    site.deck(name, titles, course="2")
    site.refresh(live=True)
    receipt = alice.post("reading", json=report(view, after_s=15)).json()
    assert receipt == {"recorded": 3, "revision": 2 if name == "a.md" else 1}
    assert seconds(site) == expected
    assert topics(site) == {"Closures": 4, "Monads": 5}


def test_the_readers_statements_have_what_the_profile_requires(tool):
    alice = tool.launched("alice,Learner,2")
    view = opened(alice)
    later = report(view, after_s=12)
    parts = [report(view)["actions"], later["actions"][:1], later["actions"][1:]]
    for actions in parts * 2:
        alice.post("reading", json=later | {"actions": actions})
    sent = tool.site.statements()
    kinds = [one["object"]["definition"]["type"] for one in sent]
    assert kinds == [f"http://activitystrea.ms/schema/1.0/{kind}" for kind in ("book", "page", "book") * 2]
    assert [one.get("result", {}).get("duration") for one in sent] == [None, None, "PT9.00S"] * 2
    assert {(one["version"], one["context"]["language"]) for one in sent} == {("1.0.0", "und")}


def come_back(site, sent):
    read = StatementParser(site.settings.readers).read
    site.runner.ingest(one for each in sent for one in read(json.dumps(each).encode(), "lrs", system_clock()))


@pytest.mark.parametrize("text_first", [True, False])
def test_statements_name_the_revision_in_a_store_with_another_history(sqlite_tool, tmp_path, text_first):
    alice, site = sqlite_tool.launched("alice,Learner,2"), sqlite_tool.site
    now = system_clock()
    site.store.clock = lambda: now - 3 * DAY
    alice.post("reading", json=report(opened(alice)))
    sent = site.statements()
    come_back(site, sent)
    assert sum(seconds(site).values()) == 9

    with Site(tmp_path / "other", str(tmp_path / "other.db")) as other:
        other.deck("a.md", LONGER, course="2", modified="2020-01-01")
        other.describe(f'id = "{sqlite_tool.course(2)}"\n', course="2")
        other.refresh(live=True)
        if not text_first:
            come_back(other, sent[::-1])
            other.derive()
        other.deck("a.md", TITLES, course="2")
        other.refresh(live=True)
        if text_first:
            come_back(other, sent)
        other.derive()
        assert topics(other) == {"Closures": 4, "Monads": 5}


def test_a_ticket_outlasts_a_revocation_for_its_own_student_only(tool):
    view = opened(alice := tool.launched("alice,Learner,2"))
    revoke_everything(tool.site.store)
    assert alice.post("reading", json=report(view)).status_code == 401
    for hint in ("bob,Learner,2", "alice,Learner,3"):
        assert tool.launched(hint).post("reading", json=report(view)).status_code == 403
    assert tool.launched("alice,Learner,2").post("reading", json=report(view)).json()["recorded"] == 3
    assert seconds(tool.site) == {("alice", "a.md", 2): 4, ("alice", "a.md", 3): 5}


def test_a_ticket_follows_its_student_when_a_restore_gives_their_number_to_another(sqlite_tool):
    tool = sqlite_tool
    view = opened(tool.launched("alice,Learner,2"))
    with tool.site.store.write() as db:
        bob = f"account {tool.platform.url} bob"
        assert (
            db.execute(update(learners).where(learners.c.key.endswith(" alice")).values(key=bob)).rowcount
            == 1
        )
    revoke_everything(tool.site.store)
    assert tool.launched("bob,Learner,2").post("reading", json=report(view)).status_code == 403
    tool.launched("alice,Learner,2").post("reading", json=report(view))
    assert seconds(tool.site) == {("alice", "a.md", 2): 4, ("alice", "a.md", 3): 5}


def test_only_reading_within_a_ticket_s_life_is_accepted_later(sqlite_tool):
    tool, now, week_s = sqlite_tool, system_clock(), 7 * DAY // SECOND
    alice = tool.launched("alice,Learner,2")

    def opened_ago(days):
        tool.site.store.clock = lambda: now - days * DAY
        view = opened(alice)
        tool.site.store.clock = system_clock
        return view

    assert alice.post("reading", json=report(opened_ago(8), week_s - 6)).json()["recorded"] == 2
    assert alice.post("reading", json=report(opened_ago(38))).status_code == 410
    assert seconds(tool.site) == {("alice", "a.md", 2): 4}


def test_advice_shows_new_reading_although_the_class_is_cached(sqlite_tool, monkeypatch):
    tool = sqlite_tool
    monkeypatch.setattr(figure_cache, "_LARGE_CLASS", 1)
    tool.read(**{f"s{number}": [600, 600, 600] for number in range(12)})
    alice = tool.launched("alice,Learner,2")

    def advice_on(topic):
        (item,) = fromstring(alice.get("").text).xpath(f"//ul[@class='advice']/li[h3='{topic}']")
        return item.text_content()

    assert " 0 s" in advice_on("Closures")
    alice.post("reading", json=report(opened(alice)))
    assert alice.get("counted").json() == {"counted_us": 0, "pending": True}
    tool.site.derive()
    assert alice.get("counted").json() == {"counted_us": 9 * SECOND, "pending": False}
    assert " 4 s" in advice_on("Closures")


def test_copies_of_a_report_that_arrive_together_are_queued_once(tool):
    alice = tool.launched("alice,Learner,2")
    sent = report(opened(alice))
    with ThreadPoolExecutor(4) as pool:
        receipts = list(pool.map(lambda _: alice.post("reading", json=sent).json(), range(4)))
    assert [one["recorded"] for one in receipts] == [3] * 4
    assert len(tool.site.statements()) == 3
