import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lector.adapters.csv.table import read_table
from lector.scoring.errors import LectorError, UsageError


@pytest.fixture
def read(tmp_path):
    def rows(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_table(tmp_path / name, ("userid", "score"), ("note",), **options))

    return rows


@pytest.mark.parametrize(
    "text",
    [
        "userid,score\n太郎,1\nb,2",
        "\ufeffUser ID;SCORE\r\n太郎;1\r\n;\r\nb;2\r\n",
        "sep=|\nuser_id|score\n太郎|1\nb|2\n",
        'Grades, "spring\n\n,\nScore\tother\tＵＳＥＲＩＤ\n1\t\t太郎\n\n2\tx\tb\n',
        '"userid" , "score"\r "太郎" , "1" \rb,2,,\r',
        "userid,score,note\n太郎,1\nuserid,score,note\nb,2,\n",
        "\ufeffuserid,score\n太郎,1\n\ufeffuserid,score\nb,2\n",
    ],
)
def test_every_way_of_saving_gives_the_same_rows(read, text):
    expected = [{"userid": "太郎", "score": "1", "note": ""}, {"userid": "b", "score": "2", "note": ""}]
    assert [row.values for row in read(text)] == expected


def test_a_bad_row_costs_only_itself(read):
    rows = read('userid,score,note\na,1,"two\nlines"\nb\nc,3,x,y\nd,"4\ne,5,"fine"\n')
    assert [(row.line, row["userid"], row.problem) for row in rows] == [
        (2, "a", None),
        (4, "", "the header has 3 cells, and this row 1"),
        (5, "", "the header has 3 cells, and this row 4"),
        (6, "", "a quotation mark is not closed"),
        (7, "e", None),
    ]
    assert (rows[0]["note"], rows[2].text) == ("two\nlines", "c,3,x,y")


def test_two_stray_quotation_marks_swallow_no_rows(read):
    rows = read('userid,score,note\na,"1,x\nb,2,y\nc,3,z"\n')
    assert [row["userid"] for row in rows] == ["", "b", "c"]


def test_gzip(read):
    packed = gzip.compress(b"userid,score\na,1\n")
    assert read(packed, "table.csv.gz")[0]["score"] == "1"
    with pytest.raises(LectorError, match="cannot be read"):
        read(packed[:-9], "table.csv.gz")


def test_another_encoding_is_a_flag(read):
    content = "userid,score\n太郎,1\n".encode("cp932")
    assert read(content, encoding="cp932")[0]["userid"] == "太郎"
    with pytest.raises(UsageError, match=r"--encoding.*cp932 for Shift_JIS"):
        read(content)
    with pytest.raises(UsageError, match="unknown"):
        read(content, encoding="klingon")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column userid, score"),
        ("userid,points\na,1\n", "no column score"),
        ("userid,score,Score\n", "more than one column score"),
        pytest.param("userid,score\n" + "x" * 2_000_000, "line 2 has over", id="long line"),
    ],
)
def test_a_file_that_is_no_such_table(read, text, message):
    with pytest.raises(LectorError, match=message):
        read(text)


def test_a_workbook_is_named_as_one(read):
    with pytest.raises(LectorError, match="no workbook"):
        read(b"PK\x03\x04\xff", "grades.xlsx")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(*[st.text('a,;\t"\n 語', max_size=6)] * 3), max_size=5), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_comes_back(tmp_path_factory, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("x", "y", "z"), *rows])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode())
    expected = [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]
    assert [list(row.values.values()) for row in read_table(path, ("x", "y", "z"))] == expected


def test_ids_are_fixed_or_refused(read):
    cells = ["1001.0", "１００１", "007", "12e45", "か\u3099", "1.23457E+11", '"1,001"', "#N/A", "#DIV/0!"]
    rows = read("userid,score\n" + "".join(f"{cell},1\n" for cell in cells), ids=("userid",))
    assert [row["userid"] for row in rows[:5]] == ["1001", "1001", "007", "12e45", "が"]
    assert ["format the column as text" in row.problem for row in rows[5:]] == [True, True, False, False]
