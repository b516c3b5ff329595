"""`lector simulate`, and its files on their way through `lector process` and `lector export`."""

import csv
import io
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from typer.testing import CliRunner

from lector.connector.cli.main import build_app
from lector.connector.config.clock import system_clock
from lector.connector.offline.simulation import past_span
from lector.scoring.calendar import Calendar
from lector.scoring.errors import UsageError

pytestmark = pytest.mark.slow


def lector(*arguments):
    result = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def seconds(text):
    return {tuple(row[:-1]): float(row[-1]) for row in list(csv.reader(io.StringIO(text)))[1:]}


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "course"
    folder.mkdir()
    for name, word in (("01 queues.md", "Message queue"), ("02-木.md", "Binary tree")):
        slides = (f"# {word} {page}\n\nA {word} holds data." for page in range(9))
        (folder / name).write_text("\n\n---\n\n".join(slides), encoding="utf-8")
    (folder / "course.toml").write_text('time_zone = "Asia/Tokyo"\nfirst_day = 2024-04-08\n')
    (folder / "c_LectureTime.csv").write_text("lecture,starttime,endtime\n1,2024/4/9 9:00,2024/4/9 9:10\n")
    return folder


@pytest.mark.parametrize(
    "how",
    [
        ["a.jsonl"],
        ["a.csv"],
        ["a.jsonl.gz", "--dialect", "bookroll"],
        ["a.json", "--dialect", "h5p", "--quizzes"],
    ],
    ids=" ".join,
)
def test_processing_finds_the_true_times(course, how):
    lector("simulate", course, "--learners", 8, "--out", *how)
    lector("process", course, how[0], "--db", "a.db", "--method", "tfidf")
    found, truth = (
        lector("export", "slide-times", "--db", "a.db"),
        (course.parent / "a.truth.csv").read_text("utf-8"),
    )
    assert found.splitlines()[0] == truth.splitlines()[0]
    assert {key[-1] for key in seconds(truth)} == {"true", "false"}
    assert seconds(found) == pytest.approx(seconds(truth), abs=1e-3)


def test_recorded_statements_are_rejected_for_nothing_but_a_missing_time(course, shared):
    lector(
        "process", course, *sorted(shared.glob("statements/*/*.json")), "--db", "a.db", "--method", "tfidf"
    )
    rejected = list(csv.DictReader(io.StringIO(lector("export", "rejected", "--db", "a.db"))))
    # The later log store's test suite leaves out the time stamp that real statements carry.
    assert len(rejected) == 3  # Two chapters of a Book, and a Page.
    assert all("v5" in row["source"] and "neither timestamp" in row["reason"] for row in rejected)


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--out", "a", "--topic", "t"],
        ["--out", "a.csv", "--dialect", "h5p"],
        ["--out", "a", "--truth", "a"],
        ["--out", "a", "--grades", "a"],
        ["--out", "a.csv", "--quizzes"],
        ["--out", "a", "--start", "2999-01-01"],
    ],
)
def test_a_wrong_call_writes_nothing(course, options):
    with pytest.raises(UsageError):
        lector("simulate", course, *options)
    assert list(course.parent.iterdir()) == [course]


def test_reading_lies_in_the_past():
    today = datetime.now(ZoneInfo("Asia/Tokyo")).date()

    def days(first=None, **course):
        calendar = Calendar("Asia/Tokyo", **course)
        return tuple(
            (calendar.day_of(time_us) - today).days
            for time_us in past_span(calendar, first, 7, system_clock())
        )

    assert days() == days(first_day=date.max, last_day=date.max) == (-7, 0)
    assert days(first_day=today - timedelta(3)) == days(today - timedelta(3)) == (-3, 0)
    assert days(first_day=today - timedelta(30)) == (-30, -23)
    assert days(last_day=today - timedelta(11)) == (-17, -10)


def test_to_a_topic(course, kafka, monkeypatch):
    monkeypatch.setenv("LECTOR_KAFKA__SERVERS", kafka.servers)
    topic = kafka.new_topic()
    lector("simulate", course, "--learners", 2, "--out", "a.jsonl")
    lector("simulate", course, "--learners", 2, "--topic", topic, "--truth", "b.csv")
    lines = (course.parent / "a.jsonl").read_bytes().splitlines()
    assert sorted(record.value for record in kafka.records(topic)) == sorted(lines)
    assert (course.parent / "b.csv").read_bytes() == (course.parent / "a.truth.csv").read_bytes()
