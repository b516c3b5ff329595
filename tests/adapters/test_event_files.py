import gzip
import json
import tracemalloc
from unittest.mock import ANY

import pytest

from lector.adapters.event_files import raw_records, read_events
from lector.adapters.parsed_records import FileWarning
from lector.adapters.xapi.parser import StatementParser
from lector.adapters.xapi.settings import ReaderSettings
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.reading.events import CLOSE, MOVE, OPEN, Event, Material
from tests.adapters.xapi.statements import LEARNER, NOW, TIME, one, turn

TURNS = [turn(page) for page in (1, 2, 3)]
LINES = [json.dumps(fields) for fields in TURNS]
LAYOUTS = {
    "lines": "\n".join(LINES),
    "windows": "\ufeff" + "\r\n\r\n".join(LINES) + "\r\n",
    "array": json.dumps(TURNS),
    "indented array": json.dumps(TURNS, indent=2),
    "indented result": json.dumps({"more": "", "statements": TURNS}, indent="\t"),
    "indented objects": "\n".join(json.dumps(fields, indent=2) for fields in TURNS),
    "an item a line": "[\n" + ",\n".join(LINES) + "\n]",
    "an item a line, wrapped": '{"statements": [' + ",\n".join(LINES) + "\n]}",
    "an array a line": f"[{LINES[0]}]\n[{LINES[1]}, {LINES[2]}]\n",
}


def parsed(path, content=None, encoding="utf-8"):
    if content is not None:
        data = content.encode() if isinstance(content, str) else content
        path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    reader, home = StatementParser(ReaderSettings()), "https://lms.example.org"
    return read_events(path, reader, now_us=NOW, time_zone="Asia/Tokyo", home_page=home, encoding=encoding)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl.gz"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout(tmp_path, layout, name):
    assert [event.shown for event in parsed(tmp_path / name, LAYOUTS[layout])] == [1, 2, 3]


@pytest.mark.parametrize("form", ["[\n%s\n]", '{"statements": [\n%s\n]}', "[\n%s]"])
def test_a_list_of_one(tmp_path, form):
    assert [event.shown for event in parsed(tmp_path / "a.json", form % LINES[0])] == [1]


@pytest.mark.parametrize(
    "broken", ["{", "[", '{"a":', "[1, 2", "text", "\0\0", LINES[0][:50], LINES[0][:-1], LINES[0][9:]]
)
@pytest.mark.parametrize("line", [1, 2, 4])
def test_a_broken_line_costs_only_itself(tmp_path, broken, line):
    found = list(parsed(tmp_path / "a.jsonl", "\n".join([*LINES[: line - 1], broken, *LINES[line - 1 :]])))
    rejected = found.pop(line - 1)
    assert (rejected.source, rejected.record) == (f"{tmp_path / 'a.jsonl'}:{line}", broken.encode())
    assert [event.shown for event in found] == [1, 2, 3]


def test_many_broken_lines_at_the_start(tmp_path):
    found = list(parsed(tmp_path / "a.jsonl", "\n".join([LINES[0][:50]] * 10 + LINES)))
    assert [getattr(parsed_record, "shown", None) for parsed_record in found] == [None] * 10 + [1, 2, 3]


@pytest.mark.parametrize("before", ["", LINES[0] + "\n"], ids=["first", "later"])
def test_a_huge_line_is_streamed(tmp_path, before):
    item = json.dumps(turn(memo="x" * 100_000))
    huge = json.dumps(turn(memo="x" * 9 * 2**20))
    found = parsed(tmp_path / "a.json", f"{before}[{huge},{','.join([item] * 600)}]\n{LINES[0]}")
    tracemalloc.start()
    kinds = [type(parsed_record).__name__ for parsed_record in found]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (kinds.count("Event"), kinds.count("Rejected")) == (601 + bool(before), 1)
    assert peak < 50 * 2**20


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(LINES[0].encode())[:-9], "cannot be read"),
        (LINES[0].encode("utf-16"), "UTF-8"),
        ("a,b", ".csv"),
    ],
    ids=["cut gzip", "utf-16", "csv"],
)
def test_an_unreadable_file_is_named(tmp_path, content, cause):
    with pytest.raises(LectorError, match=f"a.txt.*{cause}"):
        list(parsed(tmp_path / "a.txt", content))


LOG = """userid,contentsid,operationname,pageno,marker,memo_length,devicecode,eventtime,memo_text
s1,資料,OPEN,1,,0,pc,2024-04-08 18:05:03,
s1,資料,NEXT,1,,0,pc,2024-04-08 18:05:04,
s1,資料,CLOSE,2,,0,pc,2024-04-08 18:05:05,
"""
LOGGED = [
    Event(LEARNER, TIME + second * 10**6, operation, Material("資料"), left, shown, id=ANY)
    for second, (operation, left, shown) in enumerate([(OPEN, None, 1), (MOVE, 1, 2), (CLOSE, 2, None)])
]
EXCEL = "\ufeffReading log;;\n" + LOG.upper().replace("S1", "s1").replace(",", ";").replace("-04-08", "/4/8")


@pytest.mark.parametrize("name", ["a.csv", "a.CSV.gz"])
@pytest.mark.parametrize("text", [LOG, EXCEL.replace("\n", "\r\n") + ";;;\r\n"], ids=["clean", "excel"])
def test_a_bookroll_log(tmp_path, name, text):
    assert list(parsed(tmp_path / name, text)) == LOGGED
    reader = StatementParser(ReaderSettings())
    assert [reader.dialects_of(record) for record in raw_records(tmp_path / name)] == [["bookroll-csv"]] * 3


def test_another_encoding_is_a_flag(tmp_path):
    with pytest.raises(UsageError, match="--encoding"):
        list(parsed(tmp_path / "a.csv", LOG.encode("cp932")))
    assert list(parsed(tmp_path / "a.csv", encoding="cp932")) == LOGGED


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("s1,c,NEXT,x,,0,pc,2024-04-08 18:05:03,private", "no page"),
        ("s1,c,NEXT,1,,0,pc,01/02/2024 18:05,private", "ambiguous"),
        ("s1,c,NEXT,1,,0,pc,2024-04-08,private", "time of day"),
        ("s1,c,NEXT,1,,0,pc,2124-04-08 18:05:03,private", "day ahead"),
        (",c,NEXT,1,,0,pc,2024-04-08 18:05:03,private", "learner"),
        ("s1,c,,1,,0,pc,2024-04-08 18:05:03,private", "operation"),
        ("s1,private", "cells"),
    ],
)
def test_a_bad_row_is_rejected_by_line_without_its_memo(tmp_path, row, reason):
    *events, rejected = (one for one in parsed(tmp_path / "a.csv", LOG + row) if type(one) is not FileWarning)
    assert events == LOGGED
    assert rejected.source.endswith("a.csv:5") and reason in rejected.reason
    assert b"private" not in rejected.record
    assert one(rejected.record).reason == rejected.reason


def test_a_rejected_row_can_be_read_later(tmp_path):
    *_, rejected = parsed(tmp_path / "a.csv", LOG + "s1,c,OPEN,1,,0,pc,2024-04-10 18:05:03,")
    [event] = StatementParser(ReaderSettings()).read(rejected.record, "retry", NOW + 10**12)
    assert (event.learner, event.time_us) == (LEARNER, TIME + 2 * 86_400 * 10**6)
