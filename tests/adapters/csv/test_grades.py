import pytest

from lector.adapters.csv.grades import Grade, read_grades, read_roster
from lector.adapters.materials.base import Enrolment
from lector.scoring.errors import LectorError


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return write


def test_letters_and_scores(table):
    grades = read_grades(
        table("User ID;Grade;Score\n007;ａ−;82,5\nb;秀;\nc;;71,125 %\nd;1,3;\nAverage;;60\n")
    )
    assert grades.grades == (
        Grade("007", "A-", 82.5),
        Grade("b", "秀", None),
        Grade("c", None, 71.125),
        Grade("d", None, 1.3),
    )
    assert grades.problems == ()


def test_rows_left_out_are_reported_by_line_and_not_by_name(table):
    grades = read_grades(
        table('userid,score\nann,1\nann,1\nbob,2\nbob,3\ncy,NaN\ndi,\ned,inf\nfay,"1,234"\n')
    )
    assert grades.grades == (Grade("ann", None, 1),)
    problems = [problem.partition("table.csv, ")[2] for problem in grades.problems]
    assert [problem.partition(":")[0] for problem in problems] == [
        "lines 6, 7",
        "line 8",
        "line 9",
        "line 3",
        "lines 4, 5",
    ]
    assert "bob" not in "".join(problems)


def test_a_table_without_grades(table):
    with pytest.raises(LectorError, match="needs a column grade"):
        read_grades(table("userid,colour\na,red\n"))


def test_roster(table):
    text = "Learner,Full name,Role,Group\na,Ann,Student,X\na,,,Y\nt,,Non-editing teacher,\nb,,,\n"
    assert read_roster(table(text)) == (
        Enrolment("a", False, "Ann", ("X", "Y")),
        Enrolment("t", True),
        Enrolment("b"),
    )
    with pytest.raises(LectorError, match="line 3: userid is empty"):
        read_roster(table("userid,name\na,Ann\n,Bob\n"))


def test_a_student_who_also_teaches_stays_a_student_and_a_rule_is_nobody(tmp_path):
    (path := tmp_path / "roster.csv").write_text(
        'userid,role\n---,---\nann,"Student, Teacher"\nbob,Teacher\n'
    )
    assert [(one.learner, one.teacher) for one in read_roster(path)] == [("ann", False), ("bob", True)]
