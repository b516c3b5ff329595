"""Daily activity, hand-ins and marks, and what is deleted of statements that are not about reading."""

import json
from collections import Counter
from random import Random
from uuid import UUID

import pytest
from sqlalchemy import func, select

from lector.adapters.parsed_records import Void
from lector.connector.access.links import check_link, make_link
from lector.connector.access.sign_ins import start_session
from lector.connector.admin.erasure import forget
from lector.connector.admin.retention import purge
from lector.connector.store.days import day_date
from lector.connector.store.dirty_days import mark_all_dirty
from lector.connector.store.queries.activity import active_learners, course_tasks, daily_activity
from lector.connector.store.queries.courses import all_courses
from lector.connector.store.schema import activity as tables
from lector.connector.store.schema.events import events, file_views, learners
from lector.connector.store.surrogate_ids import learner_keys
from lector.scoring.reading.events import DAY, MOVE, SECOND, Event, Material
from tests.connector.lms import COURSE, QUIZ, parsed, recorded, statement
from tests.connector.site import HOME, Site, at

NOON = at("2026-12-26T12:00")
ELSEWHERE = f"{HOME}/course/view.php?id=3"
VIEWED = "http://id.tincanapi.com/verb/viewed"


def follow(site, course=COURSE, folder="c"):
    site.store.clock = lambda: NOON
    site.deck("a.md", ["Recursion", "Closures"], course=folder)
    site.describe(f'id = "{course}"\ntime_zone = "Asia/Tokyo"\n', course=folder)
    site.refresh()
    return site


def kept(site, course=COURSE):
    """The counts by (learner, day), and the results by task."""
    with site.store.read() as db:
        (ours,) = [one for one in all_courses(db) if one.id == course]
        names = {
            n: key.split()[-1] for n, key in learner_keys(db, db.scalars(select(learners.c.id)).all()).items()
        }
        days = Counter()
        for learner, day, count in daily_activity(db, ours).tolist():
            days[names[learner], day_date(day).isoformat()] += count
        results = {
            task.id: sorted(((names[one.learner], *one[1:]) for one in task.results), key=repr)
            for task in course_tasks(db, ours)
        }
    return days, results


def rows(site, *wanted):
    with site.store.read() as db:
        return [db.scalar(select(func.count()).select_from(table)) for table in wanted]


def wait(site, days):
    """Let the service run on each of some more days."""
    for _ in range(days):
        site.store.clock = lambda now=site.store.clock() + DAY: now
        list(purge(site.store, site.settings))


def test_a_real_moodle_gives_counts_and_marks_by_raw_min_and_max(site, shared):
    follow(site).process(parsed(site, recorded(shared)))
    days, results = kept(site)
    # Bob saw the quiz, began it and handed it in; its review came a second later; he opened four files.
    assert days["5", "2026-12-26"] == 8
    assert {name for name, _ in days} == {"3", "4", "5", "6"}, "the others only logged in"
    marks = [(name, handed_in, round(score, 3)) for name, _, handed_in, score, _ in results[QUIZ]]
    assert (list(results), marks) == ([QUIZ], [("4", True, 1), ("5", True, 0.333), ("6", True, 0.667)])


def test_every_shared_statement_that_is_not_reading_names_its_course(sqlite_site, shared):
    found = [json.loads(path.read_bytes()) for path in shared.glob("statements/*/*.json")]
    listed = [one for some in found for one in (some if isinstance(some, list) else [some])]
    others = [one for one in parsed(sqlite_site, listed) if getattr(one, "operation", MOVE) != MOVE]
    assert len(others) == 5, "the samples of version 5 have no timestamp"
    assert all(len(one.courses) == 1 and "/course/" in one.courses[0] and not one.outcome for one in others)


ASSIGNMENT = f"{HOME}/mod/assign/view.php?id=5"
TICK = {"extensions": {"urn:info": {"event_name": "\\core\\event\\course_module_completion_updated"}}}


@pytest.mark.parametrize(
    ("verb", "thing", "more", "expected"),
    [
        ("submit", f"{ASSIGNMENT}#submission", {}, (ASSIGNMENT, True, None, None)),
        ("urn:x:handed-in", "urn:essay", {}, ("urn:essay", True, None, None)),
        ("failed", "urn:exam", {"score": {"scaled": 0.2}}, ("urn:exam", True, 0.2, False)),
        ("scored", "urn:essay", {"score": {"raw": "3", "min": 1, "max": 5}}, ("urn:essay", False, 0.5, None)),
        ("scored", "urn:essay", {"score": {"raw": 12, "max": 10}}, ("urn:essay", False, 1, None)),
        ("scored", "urn:essay", {"score": {"raw": 7}}, None),
        ("scored", "urn:essay", {"score": {"raw": 0, "max": 0, "scaled": 0}}, None),
        ("scored", "urn:essay", {"score": [10**400], "success": "yes"}, None),
        ("completed", COURSE, {"success": True}, None),
        ("completed", ASSIGNMENT, {"success": True, **TICK}, None),
        ("viewed", ASSIGNMENT, {}, None),
    ],
)
def test_what_is_a_hand_in_or_a_mark(sqlite_site, verb, thing, more, expected):
    (event,) = parsed(sqlite_site, [statement("ann", verb, thing, NOON, result=more)])
    one = event.outcome
    assert (one and (one.task, one.handed_in, one.score, one.success)) == expected
    assert bool(event.activity) == (verb != "scored"), "a teacher's marking is not the student's activity"


def _stream(random):
    """Statements of which some share an id, and the ids to void."""
    made = []
    for _ in range(60):
        verb = random.choice(["viewed", "submitted", "scored"])
        fields = statement(
            random.choice("ab"),
            verb,
            f"urn:task:{random.randrange(3)}",
            NOON - random.randrange(300) * 600 * SECOND,
            course=random.choice([COURSE, COURSE, ELSEWHERE, None]),
            result={"score": {"raw": random.randrange(11), "max": 10}} if verb == "scored" else {},
        )
        made.append(
            fields | ({"id": str(UUID(int=random.randrange(1, 40)))} if random.random() < 0.7 else {})
        )
    return made, [UUID(int=n) for n in random.sample(range(1, 40), 8)]


@pytest.mark.parametrize("seed", range(3))
def test_repeats_order_and_voids_change_nothing(site, tmp_path, seed):
    random = Random(seed)
    made, voided = _stream(random)
    records = [*parsed(site, made * 2), *(Void(id.bytes) for id in voided)]
    random.shuffle(records)
    follow(site)
    while records:
        site.runner.ingest(records[: (size := random.randint(1, 25))])
        records = records[size:]
    site.derive()
    standing = {}
    for n, one in enumerate(sorted(made, key=lambda one: one["timestamp"])):
        if one.get("id") not in map(str, voided):
            standing.setdefault(one.pop("id", n), one)
    with Site(tmp_path / "plain", str(tmp_path / "plain.db")) as plain:
        follow(plain).process(parsed(plain, standing.values()))
        assert kept(site) == kept(plain)
        assert sum(map(len, kept(plain)[1].values())) > 5


def test_unused_statements_and_strangers_go_after_their_wait_but_pages_still_end(site):
    follow(site)
    book = Material("https://r.example.org/a.md", COURSE, closes=False)
    site.process(
        [Event(f"account {HOME} ann", NOON - 100 * SECOND, MOVE, book, None, 1)],
        parsed(
            site,
            [
                statement("ann", "viewed", "urn:x", NOON - 70 * SECOND, course=ELSEWHERE),
                statement("ann", "viewed", "urn:x", NOON - 60 * SECOND, course=ELSEWHERE),
                statement("bob", "submitted", QUIZ, NOON),
                statement("zed", "login", HOME, NOON, course=None),
                statement("zed", VIEWED, f"{HOME}/mod/resource/view.php?id=1", NOON, course=ELSEWHERE),
                statement("zed", "answered", "urn:q", NOON, course=ELSEWHERE, result={"success": True}),
                statement("eve", "viewed", "urn:x", NOON - 400 * DAY, course="urn:late"),
            ],
        ),
    )
    before = (site.slide_times(), kept(site))
    assert list(before[0].values()) == [30]
    wait(site, 14)
    assert rows(site, tables.actions, learners) == [7, 4]
    now = site.store.clock
    follow(site, "urn:late", "late").store.clock = now
    wait(site, 1)
    assert rows(site, tables.actions, learners, events, file_views) == [3, 3, 1, 0]
    assert rows(site, tables.contexts, tables.tasks, tables.questions, tables.arrivals) == [2, 1, 0, 0]
    with site.store.write() as db:
        mark_all_dirty(db)
    site.derive()
    assert (site.slide_times(), kept(site)) == before
    assert kept(site, "urn:late")[0] == {("eve", "2025-11-21"): 1}


def test_a_link_still_opens_after_the_unused_statements_of_its_learner_are_deleted(sqlite_site):
    site = follow(sqlite_site)
    site.process(parsed(site, [statement(name, "login", HOME, NOON, course=None) for name in ("ann", "zed")]))
    address = make_link(site.store, site.settings, None, "ann", 100 * 24, pytest.fail)
    wait(site, 15)
    assert rows(site, tables.actions, learners) == [0, 1]
    link = check_link(site.store, address.partition("link=")[2])
    assert start_session(site.store, site.settings, link, []).session.learner == link.learner


def test_those_who_never_read_stay_in_the_class_once_their_statements_are_deleted(site):
    made = [
        statement("ann", "viewed", "urn:x", NOON),
        statement("bob", "scored", QUIZ, NOON, result={"score": {"scaled": 1}}),
    ]
    follow(site).process(parsed(site, made))
    site.configure(retention={"events_days": 2})
    wait(site, 15)
    assert rows(site, tables.actions, tables.context_learners) == [0, 0]
    with site.store.read() as db:
        assert len(active_learners(db, all_courses(db)[0])) == 2


def test_retention_keeps_counts_and_marks_for_their_own_period_and_forget_takes_them(site):
    made = [
        statement("ann", "viewed", "urn:x", "2026-12-20T23:00:00Z"),
        statement("ann", "completed", QUIZ, "2026-12-21T01:00:00Z", result={"score": {"scaled": 1}}),
        statement("ann", "submitted", "urn:void", "2026-12-21T02:00:00Z", id=str(UUID(int=1))),
        statement("bob", "submitted", QUIZ, "2026-12-22T01:00:00Z"),
        statement("cy", "submitted", QUIZ, "2026-12-22T01:00:00Z"),
    ]
    follow(site).process(parsed(site, made), [Void(UUID(int=1).bytes)])
    before = kept(site)
    assert before[0]["ann", "2026-12-21"] == 2, "one day in Tokyo"
    site.configure(retention={"events_days": 2})
    wait(site, 1)
    site.process(parsed(site, made))
    assert (kept(site), rows(site, tables.activity_days)) == (before, [4])
    forget(site.store, "cy", void=False)
    assert rows(site, tables.activity_days, tables.results) == [3, 2]
    site.configure(retention={"activity_days": 6})
    wait(site, 1)
    assert kept(site) == ({("bob", "2026-12-22"): 1}, {QUIZ: [before[1][QUIZ][1]]})


def test_with_activity_off_only_learner_and_time_are_stored_until_it_is_turned_on(site):
    made = [statement("ann", "submitted", QUIZ, NOON, id=str(UUID(int=1))), statement("bob", "x", QUIZ, NOON)]
    site.configure(activity={"keep": False})
    follow(site).process(parsed(site, made))
    site.configure()
    site.process(parsed(site, made))
    assert rows(site, tables.actions, tables.contexts, tables.tasks, tables.results) == [2, 0, 0, 0]
    site.configure(activity={"keep": True})
    site.process(parsed(site, made))
    assert kept(site) == (
        {("ann", "2026-12-26"): 1, ("bob", "2026-12-26"): 1},
        {QUIZ: [("ann", NOON, True, None, None)]},
    )


@pytest.mark.parametrize(
    ("sent", "plain"),
    [
        ('<p dir="ltr" >Is a<b?<br />Or<img src="x" /></p >', "Is a<b? Or"),
        ("<a b=" + " " * 19_000 + "c", "<a b= c"),
    ],
    ids=["tags", "a tag that never ends"],
)
def test_a_question_loses_its_tags_and_nothing_else(sqlite_site, sent, plain):
    wording = {"description": {"en": sent}}
    answer = statement("a", "answered", f"{HOME}/question/1", NOON, parents=[QUIZ], definition=wording)
    (record,) = parsed(sqlite_site, [answer])
    assert record.outcome.question.text == plain
