"""Grades, logs and timetables as Moodle and spreadsheets save them."""

import csv
import json
import random
from datetime import date, datetime, time

import openpyxl
import pytest

from lector.adapters.csv.datetimes import parse_day
from lector.adapters.csv.table import read_table
from lector.adapters.materials.lectures import read_lectures
from lector.scoring.errors import LectorError, UsageError
from tests.connector.site import lector, rows_of

TRUE_SECONDS = [25, 38, 65, 74, 105]


@pytest.fixture(scope="module")
def failing(shared):
    return shared / "failing"


def process(failing, log, db, *more):
    return lector("process", failing / "course", log, "--db", db, "--method", "titles", *more).stderr


def seconds(db):
    return sorted(
        float(row["seconds"]) for row in rows_of(lector("export", "slide-times", "--db", db).stdout)
    )


def warnings(db, *more):
    return json.loads(lector("status", "--json", "--db", db, *more).stdout)["warnings"]


def workbook(path, rows, formats=None):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in rows:
        sheet.append(row)
    for column, form in (formats or {}).items():
        for cell in sheet[column]:
            cell.number_format = form
    book.save(path)
    return path


def cells(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def compare(failing, tmp_path_factory):
    db = tmp_path_factory.mktemp("class") / "x.db"
    process(failing, failing / "class.csv", db)
    return lambda grades, *more: lector("compare", "--db", db, "--grades", grades, *more).stderr


def letters(path, names):
    path.write_text("userid,grade\n" + "".join(f"s{n + 1:03},{names[n // 3]}\n" for n in range(12)))
    return path


@pytest.mark.slow
@pytest.mark.parametrize("name", ["moodle-gradebook.csv", "moodle-gradebook-total-renamed.csv"])
def test_moodles_gradebook_gives_every_grade_as_text_or_workbook(failing, compare, tmp_path, name):
    header, *rows = cells(failing / name)
    failed = sum(float(row[7]) < 60 for row in rows)
    said = compare(failing / name)
    assert f"scores below 60 (F), which is {failed} of 12 students" in said
    typed = [header, *([*row[:7], float(row[7]), row[8]] for row in rows)]
    assert compare(workbook(tmp_path / "grades.xlsx", typed)) == said
    with (tmp_path / "colons.txt").open("w") as file:
        csv.writer(file, delimiter=":").writerows(typed)
    assert compare(tmp_path / "colons.txt") == said


@pytest.mark.slow
def test_a_scale_where_lower_is_better_is_refused_until_it_is_stated(failing, compare, tmp_path):
    grades = failing / "grades-german-scale.csv"
    for flags in ((), ("--pass-mark", 4, "--out-of", 5), ("--best", 1)):
        with pytest.raises(UsageError, match="--best 1"):
            compare(grades, *flags)
    said = compare(grades, "--pass-mark", 4, "--best", 1)
    assert "scores above 4 (F), which is 3 of 12" in said
    (config := tmp_path / "lector.toml").write_text("[grades]\nbest = 1\npass_mark = 4\n")
    assert compare(grades, "--config", config) == said
    assert "scores below 4 (F), which is 8 of 12" in compare(grades, "--pass-mark", 4, "--best", 5)


@pytest.mark.slow
def test_a_sites_own_grades_are_refused_until_their_order_is_stated(compare, tmp_path):
    grades = letters(tmp_path / "grades.csv", ["High pass", "2:1", "not passed", "D"])
    with pytest.raises(UsageError, match=r"2:1, HIGH PASS, NOT PASSED is not known.*--order"):
        compare(grades)
    order = ("--order", "high pass, D, 2:1, Not passed")
    with pytest.raises(UsageError, match="--failing"):
        compare(grades, *order)
    expected = (
        "failing: NOT PASSED, which is 3 of 12 students. Taken as passing, best first: HIGH PASS, D, 2:1."
    )
    assert expected in compare(grades, *order, "--failing", "Not passed")
    assert "failing: 2:1, NOT PASSED, which is 6 of 12" in compare(grades, *order, "--failing", "2:1")


@pytest.mark.slow
def test_withdrawing_fails(compare, tmp_path):
    said = compare(letters(tmp_path / "grades.csv", ["Withdrawn", "Pass", "Fail", "Distinction"]))
    assert (
        "FAIL, WITHDRAWN, which is 6 of 12 students. Taken as passing, best first: DISTINCTION, PASS." in said
    )


@pytest.mark.slow
def test_a_log_gives_the_same_times_with_american_dates_and_as_a_workbook(failing, tmp_path):
    header, *rows = cells(failing / "events.csv")
    typed = [header, *([*row[:3], int(row[3]), *row[4:7], datetime.fromisoformat(row[7])] for row in rows)]
    book = workbook(tmp_path / "log.xlsx", typed, {"H": "yyyy/m/d h:mm"})
    for number, log in enumerate((failing / "events.csv", failing / "events-us-dates.csv", book)):
        said = process(failing, log, db := tmp_path / f"{number}.db")
        assert ("0 rejected" in said, "Warning" in said, seconds(db)) == (True, False, TRUE_SECONDS)
    for name, message in (("log.ods", "Save it as .xlsx"), ("log.json", "not JSON")):
        (tmp_path / name).write_bytes(book.read_bytes())
        with pytest.raises(LectorError, match=message):
            process(failing, tmp_path / name, db)


@pytest.mark.slow
def test_doubtful_input_is_reported_by_the_command_and_by_status(failing, tmp_path):
    (log := tmp_path / "log.csv").write_text(
        "userid,contentsid,operationname,pageno,eventtime\n"
        "s900,01-cells,OPEN,40,2024-04-08 09:01:03\ns900,01-cells,CLOSE,40,2024-04-08 09:01:13\n"
        "s900,01-cells,OPEN,1,4/9/2024 09:01:03\n"
    )
    timetable = (failing / "timetable-course-case.csv").read_text().rstrip()
    (tmp_path / "timetable.csv").write_text(f"{timetable}\ncuorse,2024-04-23 14:00,2024-04-23 15:30\n")
    (config := tmp_path / "lector.toml").write_text('materials.timetable = "timetable.csv"')
    said = process(
        failing, failing / "events-excel-no-seconds.csv", db := tmp_path / "x.db", "--config", config
    )
    said += process(failing, log, db, "--config", config)
    expected = (
        "no time has seconds",
        "day or the month",
        "1 row: cuorse (line 5)",
        "10 s of reading are past",
    )
    for words, warning in zip(expected, warnings(db, "--config", config), strict=True):
        assert words in warning and warning in said
    rows = rows_of(lector("export", "slide-times", "--db", db).stdout)
    assert [row["in_class"] for row in rows if row["learner"] == "s002"] == ["false", "false", "true"]
    lector("dismiss", "warnings", "--db", db)
    assert len(warnings(db)) == 1


@pytest.mark.parametrize("seed", range(20))
def test_one_date_settles_the_order_of_all(tmp_path, seed):
    draw = random.Random(seed)
    days = [date(2024, draw.randint(1, 12), draw.randint(1, 12)) for _ in range(5)]
    days.insert(draw.randint(0, 5), date(2024, draw.randint(1, 12), draw.randint(13, 28)))
    form = draw.choice(["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y 9:05 PM", "Mon %m/%d/%Y"])
    (path := tmp_path / "days.csv").write_text("\n".join(["day", *(day.strftime(form) for day in days)]))
    assert [parse_day(row["day"]) for row in read_table(path, ["day"], dates=["day"])] == days


@pytest.mark.parametrize(
    ("days", "message"),
    [(["4/8/2024", "4/19/2024", "19/4/2024"], "two orders"), ([date(2024, 8, 4), "4/19/2024"], "exchanged")],
)
def test_dates_that_contradict_each_other_are_refused(tmp_path, days, message):
    path = workbook(tmp_path / "days.xlsx", [["day"], *([day] for day in days)])
    with pytest.raises(LectorError, match=message):
        list(read_table(path, ["day"], dates=["day"]))


def test_a_workbooks_cells_keep_their_meaning(tmp_path):
    rows = [["Title"], [], ["id", "score", "note"], [7, 0.955], [123456789012, None, 'two\nlines, "quoted"']]
    path = workbook(tmp_path / "a.xlsx", rows, {"A": "0000", "B": "0%"})
    assert [(row.line, *row.values.values()) for row in read_table(path, rows[2], ids=["id"])] == [
        (4, "0007", "95.5%", ""),
        (5, "123456789012", "", 'two\nlines, "quoted"'),
    ]
    path = workbook(tmp_path / "b.xlsx", [["Date", "Start", "End"], [date(1970, 1, 2), time(0), time(1, 30)]])
    assert read_lectures(path, "UTC") == ((86_400 * 10**6, 91_800 * 10**6),)
    book = openpyxl.load_workbook(path)
    book.copy_worksheet(book["Data"])
    book.save(path)
    with pytest.raises(LectorError, match="sheets Data, Data Copy"):
        read_lectures(path, "UTC")
