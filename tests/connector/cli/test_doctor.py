import json

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from lector.adapters.xapi.simulated import encode
from lector.connector.cli.main import build_app
from lector.scoring.reading.events import MOVE, Material
from tests.connector.running import settings_of
from tests.connector.site import at, lector, sitting
from tests.connector.streams import send
from tests.services.moodle import serve_moodle
from tests.services.server import free_port

pytestmark = pytest.mark.slow

START = "2024-04-10T09:00"


@pytest.fixture
def site(sqlite_site):
    sqlite_site.deck("01-intro.md", ["Recursion", "Closures", "Monads"])
    return sqlite_site


def doctor(config, *files):
    result = CliRunner().invoke(build_app(), ["doctor", *map(str, files), "--config", str(config)])
    return result.stdout, result.exit_code


def sample(site, events, dialect="ebook"):
    path = site.folder / "sample.jsonl"
    path.write_bytes(b"\n".join(encode(event, dialect) for event in events))
    return path


def remedy(report):
    return "\n".join(line.strip() for line in report.splitlines() if line.startswith(" " * 12))


def test_working_connections_and_a_sample_from_kafka(site, kafka, lrs):
    topic = kafka.new_topic()
    send(kafka, topic, sitting("ann", "01-intro.md", START, [10, 20, 30, 40, 50]))
    report, status = doctor(settings_of(site, kafka=kafka, topic=topic, lrs=lrs))
    assert status == 0 and "ann" not in report.split()
    for words in ("takes the credentials", "100.0% are reading", "ebook 6", "2 events lie past the end"):
        assert words in report


def test_each_failing_connection_is_named(site, kafka, ralph):
    lrs = ralph  # Learning Locker takes any credentials here.
    config = settings_of(site, kafka=kafka, topic="absent", lrs=lrs, moodle={"token": "hush"})
    text = config.read_text().replace(json.dumps(lrs.password), '"hush"')
    config.write_text(text.replace("[moodle]", f'[moodle]\nurl = "http://127.0.0.1:{free_port()}"'))
    report, status = doctor(config)
    failed = [line.split()[1] for line in report.splitlines() if line.startswith("FAILED")]
    assert (status, failed, "hush" in report) == (1, ["Kafka:", "LRS:", "Moodle:"], False)


@pytest.mark.parametrize(
    ("deck", "course", "description"),
    [("8f3a/01_intro.pdf", "", ""), ("01-intro", "", "first_day = 2024-10-01"), ("01-intro", "CS1", "twin")],
)
def test_the_lines_that_it_gives_mend_the_match(site, deck, course, description):
    if description == "twin":
        site.deck("01-intro.md", ["Hashing"], course="d")
    else:
        site.describe(description)
    config, path = settings_of(site), sample(site, sitting("ann", deck, START, [10], course=course))
    report, _ = doctor(config, path)
    assert " 0.0% of the reading matches a deck" in report
    config.write_text(config.read_text() + remedy(report))
    assert "100.0% of the reading matches a deck" in doctor(config, path)[0]


def test_jumps_that_name_the_other_page_are_noticed(site):
    events = []
    for number in range(12):
        opening, turn, closing = sitting(f"s{number}", "", START, [10, 20], material="01-intro")
        # The page shown, where a jump is expected to tell the page left.
        events += [opening, replace(turn, operation=MOVE, left=3, shown=9), replace(closing, left=3)]
    config, path = settings_of(site), sample(site, events, "bookroll")
    report, _ = doctor(config, path)
    assert "look like the page shown, but are read as the page left" in report
    config.write_text(config.read_text() + remedy(report))
    assert "look like the page shown, and are read so" in doctor(config, path)[0]


def test_a_site_with_only_views_of_files_is_told_so(site, shared):
    views = sorted(shared.glob("statements/moodle-*/mod_resource__*.json"))
    assert "This site sends only page-less views of files (2)" in doctor(settings_of(site), *views)[0]


def test_from_moodle_to_topic_times(site, shared):
    with serve_moodle(shared / "moodle-replies") as moodle:
        moodle.course["startdate"] = at("2024-04-01") // 10**6
        group = {"url": moodle.url, "token": moodle.token, "courses": [2], "requests_per_s": 1000}
        config = settings_of(site, moodle=group, materials={"roots": []})
        deck = Material(f"{moodle.url}/mod/resource/view.php?id=1", f"{moodle.url}/course/view.php?id=2")
        events = [
            replace(event, material=deck) for user in "346" for event in sitting(user, "", START, [int(user)])
        ]
        path = sample(site, events)
        report, _ = doctor(config, path)
        assert "0 of 3 learners" in report
        config.write_text(config.read_text() + remedy(report))
        assert "3 of 3 learners" in doctor(config, path)[0]
        lector("backfill", path, "--config", config)
    expected = {(user, "lecture 1 講義.pdf", 1, "2024-04-10", None): int(user) for user in "34"}
    assert site.slide_times() == expected, "user 6 teaches"
