"""`process`, `export`, `status` and `backfill`, from files."""

import gzip
import json
import subprocess
import sys

import pytest

from lector.adapters.xapi.simulated import encode, statement_of
from lector.scoring.errors import LectorError, UsageError
from tests.connector.running import LECTOR, settings_of
from tests.connector.site import HOME, lector, rows_of, sitting, told
from tests.connector.streams import reading_of, true_times

pytestmark = pytest.mark.slow

START = "2024-04-10T09:00"


@pytest.fixture
def site(sqlite_site):
    sqlite_site.deck("a.md", ["Recursion", "", "Closures"])
    return sqlite_site


def write(path, events, *more):
    path.write_bytes(b"\n".join([*map(encode, events), *more]))
    return path


def process(site, *arguments):
    return lector("process", site.courses / "c", *arguments, "--db", site.database, "--method", "titles")


def exported(site, table):
    return lector("export", table, "--db", site.database).stdout.splitlines()


def test_files_become_tables_and_statements_once(site, tmp_path):
    events, out = sitting("=ann", "a.md", START, [10, 20.5, 30]), tmp_path / "out/statements.jsonl"
    first, rest = write(tmp_path / "1.jsonl", events[:2]), tmp_path / "2.json.gz"
    rest.write_bytes(
        gzip.compress(json.dumps({"statements": [*map(statement_of, events)]}, indent=1).encode())
    )
    for files in ([first], [first, rest], [rest]):
        result = process(site, *files, "--out", out)
    assert (result.stdout, "Wrote 0 statements" in result.stderr) == ("", True)
    assert exported(site, "slide-times") == [
        "course,learner,material,page,day,in_class,seconds",
        *(
            f"urn:lector:course:c,'=ann,a.md,{n},2024-04-10,,{s}"
            for n, s in [(1, 10.0), (2, 20.5), (3, 30.0)]
        ),
    ]
    assert exported(site, "topic-times") == [
        "course,learner,topic,day,in_class,seconds",
        *(f"urn:lector:course:c,'=ann,{t},2024-04-10,,{s}" for t, s in [("", 20.5), ("Closures", 30.0)]),
        "urn:lector:course:c,'=ann,Recursion,2024-04-10,,10.0",
    ]
    assert [json.loads(line) for line in out.read_text().splitlines()] == site.statements()
    assert len(site.statements()) == 2


def test_bad_records_are_kept_with_their_reasons_and_the_rest_count(site, tmp_path):
    events = sitting("ann", "a.md", START, [10, 20])
    turn = statement_of(events[1])
    changes = {
        "no usable learner": {"actor": {"name": "Ann"}},
        "no usable time": {"timestamp": "yesterday"},
        "no page": {"result": {}, "context": {}},
        "a day ahead": {"timestamp": "2999-01-01T00:00:00Z"},
    }
    quiz = turn | {"verb": {"id": "http://adlnet.gov/expapi/verbs/answered"}}
    records = [json.dumps(one).encode() for one in (quiz, *(turn | change for change in changes.values()))]
    path = write(tmp_path / "e.jsonl", events, *records, b"{not json")
    for _ in range(2):
        assert "5 rejected" in process(site, path).stderr
    rejected = sorted(rows_of("\n".join(exported(site, "rejected"))), key=lambda row: row["source"])
    assert [row["source"] for row in rejected] == [f"{path}:{line}" for line in range(5, 10)]
    assert [word in row["reason"] for word, row in zip([*changes, "JSON"], rejected, strict=True)] == [
        True
    ] * 5
    assert rejected[-1]["record"] == "{not json"
    assert sum(site.slide_times().values()) == 30


def test_a_bookroll_log_as_excel_saves_it(site, tmp_path):
    log = tmp_path / "Course_1_EventStream.csv"
    lines = [
        "閲覧ログ;;;;",
        "UserID;ContentsID;OperationName;PageNo;EventTime",
        "u1;a;OPEN;1;2024/4/10 8:59:50",
        ";;;;",
        "u1;a;NEXT;1;2024/4/10 9:00:05",
        "u1;a;NEXT;two;2024/4/10 9:00:06",
        "u1;a;CLOSE;2;2024/4/10 9:00:25",
    ]
    log.write_bytes("\r\n".join(lines).encode("cp932"))
    (tmp_path / "Course_1_LectureTime.csv").write_text(
        "lecture,starttime,endtime\n1,2024/4/10 9:00,2024/4/10 10:30"
    )
    with pytest.raises(LectorError, match="--encoding"):
        process(site, log)
    process(site, log, "--encoding", "shift_jis")
    times = {key[2::2]: seconds for key, seconds in site.slide_times().items()}
    assert times == {(1, False): 10, (1, True): 5, (2, True): 20}
    assert exported(site, "rejected")[1].startswith(f"{log}:6,")


def test_status_names_waiting_reading_and_its_candidates(site, tmp_path):
    site.describe("first_day = 2025-04-01")
    result = process(site, write(tmp_path / "e.jsonl", sitting("ann", "a.md", START, [10])))
    assert "10 s of reading are unmatched" in result.stderr
    assert "candidate: a.md in urn:lector:course:c" in lector("status", "--db", site.database).stdout
    status = json.loads(lector("status", "--json", "--db", site.database).stdout)
    assert (status["courses"][0]["version"], status["waiting"][0]["seconds"]) == (1, 10)


def test_the_output_may_not_overwrite_an_input(site, tmp_path):
    path = write(tmp_path / "e.jsonl", sitting("ann", "a.md", START, [10]))
    with pytest.raises(UsageError, match="a file of its own"):
        process(site, path, "--out", path)


def test_backfill_takes_a_past_term_from_an_lrs(site, lrs):
    reading = reading_of(site, learners=3, days=3)
    lrs.post([statement_of(event) for event in reading])
    config = settings_of(site, lrs=lrs)
    for _ in range(2):
        lector("backfill", "--from", "2024-04-01", "--config", config)
    assert site.slide_times() == true_times(reading)
    assert told(lrs.statements()) == (site.to_tell(), site.to_tell())


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["export", "topic-times", "--db", "missing.db"], 2, "missing.db"),
        (["export", "topic-times", "--db", "notes.txt"], 1, "not a database"),
        (["status", "--db", "postgresql://me:hush@127.0.0.1:1/x"], 1, "127.0.0.1:1"),
        (["run", "--config", "notes.txt"], 2, "cannot read the settings"),
        (["process", ".", "notes.txt", "--method", "magic"], 2, "tfidf"),
    ],
)
def test_a_failure_is_one_plain_message(tmp_path, arguments, status, words):
    (tmp_path / "notes.txt").write_text("Some notes, which are neither a store nor settings. " * 9)
    result = subprocess.run([LECTOR, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert words in result.stderr and "hush" not in result.stderr


def test_neither_help_nor_the_service_imports_torch_or_tincan():
    code = (
        "import sys; from lector.connector.cli.main import build_app; build_app();"
        "print(*sorted({'torch', 'pandas', 'sqlalchemy', 'numpy'} & set(sys.modules)));"
        "import lector.connector.service.run; print('torch' in sys.modules or 'tincan' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\nFalse\n"


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/New_York"])
def test_a_log_read_again_under_a_corrected_zone_counts_once(site, tmp_path, zone):
    log = tmp_path / "log.csv"
    rows = ("ann,a,OPEN,1,2024-04-08 12:00:00", "ann,a,CLOSE,1,2024-04-08 12:00:10")
    log.write_text("\n".join(("userid,contentsid,operationname,pageno,eventtime", *rows)))
    process(site, log)
    site.describe(f'time_zone = "{zone}"')
    assert "counts once" in process(site, log).stderr
    assert list(site.slide_times().values()) == [10]


def test_restate_applies_an_edited_course_file_or_says_why_not(site):
    site.process(sitting("ann", "a.md", START, [10]))
    site.describe('topics.hide = ["Recursion"]')
    assert "Run `lector process`" in lector("restate", "--db", site.database).stderr
    assert [key[1] for key in site.topic_times()] == ["Recursion"]
    assert "Warning" not in lector("restate", "--config", settings_of(site)).stderr
    assert [key[1] for key in site.topic_times()] == [""]


def test_a_roster_at_another_home_page_is_reported(site, tmp_path, monkeypatch):
    events, roster = write(tmp_path / "1.jsonl", sitting("ann", "a.md", START, [10])), tmp_path / "roster.csv"
    roster.write_text("userid\nann\nbob\n")
    assert "1 of the roster's names read under another" in process(site, events, "--roster", roster).stderr
    monkeypatch.setenv("LECTOR_LEARNERS__HOME_PAGE", HOME)
    assert "Warning" not in process(site, events, "--roster", roster).stderr
