"""A teacher taps through the pages on a phone, and every figure is worked out again from the exports."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from statistics import median

import pytest
from playwright.sync_api import expect

from lector.connector.config.clock import system_clock
from lector.connector.pipeline.ingest.files import SourceWithExtras
from lector.connector.pipeline.refresh.course_sources import folder_source
from lector.connector.web.i18n import Translator
from lector.scoring.calendar import from_us
from tests.connector.site import Site, lector, rows_of
from tests.connector.streams import reading_of
from tests.connector.web.served import Served, add_sample

STUDENTS = [f"s{number:03}" for number in range(1, 15)]
PHONE = {"width": 375, "height": 667}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """Twelve of the fourteen students have read in the last two weeks."""
    folder, first = tmp_path_factory.mktemp("class"), from_us(system_clock()).date() - timedelta(14)
    rows = (f"{name},student,{'AB'[place % 2]}\n" for place, name in enumerate(STUDENTS))
    (roster := folder / "roster.csv").write_text("userid,role,group\n" + "".join(rows))
    with Site(folder, str(folder / "lector.db")) as site:
        add_sample(site, "01-recursion.md", "05-graphs.pdf")
        site.describe(f"first_day = {first}\n")
        with Served(site) as running:
            source = folder_source(site.courses / "c", site.settings)
            site.refresh([SourceWithExtras(source, site.settings, roster=roster)])
            site.runner.ingest(reading_of(site, start=f"{first}T00:00", days=14, learners=12))
            site.runner.derive()
            running.first_day = first
            yield running


@pytest.fixture
def teacher(served, chromium, request):
    language = getattr(request, "param", "en")
    with served.signed_in(chromium, None, viewport=PHONE, locale=language) as page:
        page.t = Translator(language)
        yield page


def exported(served, table, *keys, week=None):
    """Seconds by these columns of an export, and then by student."""
    found = defaultdict(Counter)
    for row in rows_of(lector("export", table, "--db", served.site.database).stdout):
        if week in (None, (date.fromisoformat(row["day"]) - served.first_day).days // 7 + 1):
            found[tuple(row[key] for key in keys)][row["learner"]] += float(row["seconds"])
    return found


def class_median(seconds, students=STUDENTS):
    return median(seconds[name] for name in students)


def cells(page, rows):
    assert not page.evaluate("() => document.documentElement.scrollWidth > innerWidth")
    texts = "(rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent.trim()))"
    return page.locator(rows).evaluate_all(texts)


def follow(page, locator):
    with page.expect_navigation():
        locator.click()


def tab(page, name):
    follow(page, page.locator(".tabs").get_by_role("link", name=page.t(f"tabs.{name}")))


def check_heat_map(page, total, seconds_of, students=STUDENTS):
    """Compare the table and its download with the seconds that `seconds_of` gives for a column's name."""
    names = page.locator(".heat thead [title].label").all_text_contents()
    columns = [total, *map(seconds_of, names)]
    assert names and all(columns)
    (_, *medians), *rows = (row[: len(columns) + 1] for row in cells(page, ".heat tbody tr"))
    assert medians == [page.t.minutes(class_median(one, students)) for one in columns]
    assert sorted(rows) == [[name, *(page.t.minutes(one[name]) for one in columns)] for name in students]
    with page.expect_download() as download:
        page.get_by_role("link", name=page.t("heat.download")).click()
    saved = rows_of(download.value.path().read_text(encoding="utf-8-sig"))
    assert [row["learner"] for row in saved] == students
    for name, seconds in zip(names, columns[1:], strict=True):
        minutes = [float(row[f"{name} (minutes)"]) for row in saved]
        assert minutes == pytest.approx([seconds[student] / 60 for student in students], abs=0.0051)
    return names


@pytest.mark.parametrize("teacher", ["en", "ja"], indirect=True)
def test_the_first_screen_and_the_ranked_slides(served, teacher):
    t, by_deck = teacher.t, exported(served, "slide-times", "material")
    assert teacher.locator(".tabs a").count() < 8
    expect(teacher.locator(".ready")).not_to_have_count(0)
    for card in teacher.locator(".ready").all():
        seconds = by_deck[card.locator("h2").inner_text().strip(),]
        opened, _, middle = card.locator("dd").all_text_contents()
        assert opened == t("site.share", part=len(seconds), whole=len(STUDENTS))
        assert middle == t.duration(class_median(seconds))
        assert card.locator("details .chip").all_text_contents() == sorted(set(STUDENTS) - set(seconds))
    days = teacher.locator("#days time").evaluate_all("(times) => times.map((time) => time.dateTime)")
    shown = {(day,): row[1:] for day, row in zip(days, cells(teacher, "#days tbody tr"), strict=True)}
    by_day = exported(served, "slide-times", "day")
    assert {day: row for day, row in shown.items() if row[0] != "0"} == {
        day: [str(len(seconds)), t.minutes(seconds.total())] for day, seconds in by_day.items()
    }

    tab(teacher, "slides")
    by_slide = exported(served, "slide-times", "material", "page")
    medians = sorted(((median(one.values()), *key) for key, one in by_slide.items() if len(one) > 1))
    places = teacher.locator(".ranked .quiet").all_text_contents()
    assert [(at, row[1]) for at, row in zip(places, cells(teacher, ".ranked tbody tr"), strict=True)] == [
        (t("site.place", deck=deck, page=page), t.duration(time_s)) for time_s, deck, page in medians[:-11:-1]
    ]


def test_the_heat_map_opens_from_decks_into_units_and_topics(served, teacher):
    deck, by_deck = "05-graphs.pdf", exported(served, "slide-times", "material")
    by_unit, by_topic = (
        exported(served, "unit-times", "material", "unit"),
        exported(served, "topic-times", "topic"),
    )
    tab(teacher, "students")
    check_heat_map(teacher, exported(served, "slide-times")[()], lambda name: by_deck[name,])
    follow(teacher, teacher.get_by_role("link", name=deck, exact=True))
    unit, *_ = check_heat_map(teacher, by_deck[deck,], lambda name: by_unit[deck, name])
    follow(teacher, teacher.get_by_role("link", name=unit, exact=True))
    topic, *_ = check_heat_map(teacher, by_unit[deck, unit], lambda name: by_topic[name,])
    for reverse in (False, True):
        follow(teacher, teacher.locator(".sort").nth(2))
        in_order = sorted(STUDENTS, key=by_topic[topic,].__getitem__, reverse=reverse)
        assert [row[0] for row in cells(teacher, ".heat tbody tr")[1:]] == in_order

    teacher.goto(f"{teacher.home}heat")
    teacher.select_option("[name=week]", "2")
    teacher.select_option("[name=group]", "B")
    teacher.get_by_role("searchbox").fill(topic.upper())
    follow(teacher, teacher.get_by_role("button", name=teacher.t("filter.show")))
    expect(teacher.locator(".heat thead").get_by_text(topic, exact=True).first).to_be_visible()
    teacher.goto(f"{teacher.home}heat?week=2&group=B")
    in_week = exported(served, "slide-times", "material", week=2)
    check_heat_map(teacher, sum(in_week.values(), Counter()), lambda name: in_week[name,], STUDENTS[1::2])


@pytest.mark.parametrize("teacher", ["ja"], indirect=True)
def test_one_student_s_weeks_and_units(served, teacher):
    def compared(seconds):
        return [teacher.t.duration(seconds["s003"]), teacher.t.duration(class_median(seconds))]

    tab(teacher, "students")
    follow(teacher, teacher.get_by_role("link", name="s003"))
    weeks = [exported(served, "slide-times", week=week)[()] for week in (1, 2)]
    assert [row[2:4] for row in cells(teacher, "#weeks tbody tr")] == list(map(compared, weeks))
    by_unit = exported(served, "unit-times", "material", "unit")
    expected = [compared(by_unit[unit.deck.name, unit.name]) for unit in served.site.units()]
    assert [row[2:4] for row in cells(teacher, "#units tbody tr")] == expected
