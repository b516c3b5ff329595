"""Parses tables of grades and rosters. Learners come as the file names them; messages give line numbers."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from lector.adapters.csv.cells import identifier
from lector.adapters.csv.table import CsvRow, read_table
from lector.adapters.materials.base import Enrolment
from lector.scoring.errors import LectorError
from lector.scoring.preferences.grade_groups import grade_name

# Moodle's exports name their columns in the user's language. These are English, Japanese and German.
_IDS = (
    *("userid", "learner", "student_id", "student", "user", "username", "email", "email_address"),
    *("id_number", "ユーザ名", "メールアドレス", "IDナンバー", "IDナンバ"),
    *("Anmeldename", "E-Mail-Adresse", "ID-Nummer"),
)
_SYNONYMS = {
    "userid": _IDS,
    "grade": ("Course total (Letter)", "コース合計 (文字)", "final_grade", "final_result"),
    "score": (
        *("Course total (Percentage)", "コース合計 (パーセンテージ)", "Kurs gesamt (Prozent)"),
        *("Course total (Real)", "コース合計 (実データ)", "Kurs gesamt (Punkte)"),
        *("course_total", "コース合計", "Kurs gesamt", "total", "points"),
    ),
    "name": ("full_name",),
    "group": ("groups",),
    "role": ("roles",),
}
_MISSING = {"", "-", "–", "—", "NA", "N/A", "#N/A", "NAN", "NULL", "NONE", "ERROR"}
_TEACHERS = re.compile(r"teacher|instructor|manager|assistant|\bta\b|教員|教師", re.IGNORECASE)
_SUMMARY_ROWS = {"total", "sum", "average", "mean", "overall average", "合計", "平均"}
_LINES_NAMED = 10

_Faults = dict[str, list[int]]
IsKnown = Callable[[str], bool]
"""Tells whether a name is a learner's. Of several columns of names, the one with most of them is used."""


@dataclass(frozen=True, slots=True)
class Grade:
    """One learner's grade. At least one of `letter` (in upper case) and `score` is given."""

    learner: str
    letter: str | None
    score: float | None


@dataclass(frozen=True, slots=True)
class Grades:
    """A file's grades, one for each learner. `problems` say which rows were left out, and why."""

    grades: tuple[Grade, ...]
    problems: tuple[str, ...] = ()


def read_grades(path: Path, encoding: str = "utf-8", known: IsKnown = bool) -> Grades:
    """Parse the columns `userid`, and `grade` or `score`. A number under `grade` is a score.

    A learner with two different grades has none. Raises LectorError if no learner has a grade.
    """
    rows = _rows(path, ("grade", "score"), encoding, known)
    decimal_comma = any(re.search(r",(\d\d?|\d{4,})\b", f"{row['grade']} {row['score']}") for row in rows)
    faults: _Faults = defaultdict(list)
    by_learner: dict[str, list[tuple[int, Grade]]] = defaultdict(list)
    for row in rows:
        try:
            by_learner[row["userid"]].append((row.line, _grade(row, decimal_comma)))
        except ValueError as error:
            faults[f"{error}, so left out"].append(row.line)
    grades = [grade for given in by_learner.values() if given and (grade := _agreed(given, faults))]
    problems = tuple(f"{path}, {_lines(lines)}: {fault}." for fault, lines in faults.items())
    if not grades:
        message = f"{path} holds no grades: it needs a column grade (letters), score or Course total."
        raise LectorError(" ".join((message, *problems)))
    return Grades(tuple(grades), problems)


def read_roster(path: Path, encoding: str = "utf-8", known: IsKnown = bool) -> tuple[Enrolment, ...]:
    """Parse the column `userid`, and perhaps `name`, `role` and `group`. A learner has a row for each group.

    Raises LectorError for a row that cannot be read, since a missing student could never be flagged.
    """
    by_learner: dict[str, list[CsvRow]] = defaultdict(list)
    for row in _rows(path, ("name", "role", "group"), encoding, known):
        if not row["userid"]:
            raise LectorError(f"{path}, line {row.line}: {row.problem or 'userid is empty'}.")
        by_learner[row["userid"]].append(row)
    if not by_learner:
        raise LectorError(f"{path} lists nobody below its header.")
    return tuple(_enrolment(learner, rows) for learner, rows in by_learner.items())


def _rows(path: Path, columns: tuple[str, ...], encoding: str, known: IsKnown) -> list[CsvRow]:
    """Read the rows, with `userid` taken from the column that names the most known learners."""
    rows = list(read_table(path, ("userid",), (*_IDS[1:], *columns), encoding=encoding, synonyms=_SYNONYMS))
    filled = [column for column in _IDS if any(row[column] for row in rows)] or ["userid"]
    choices = [[_named_by(column, row) for row in rows] for column in filled]
    chosen = max(choices, key=lambda named: sum(known(row["userid"]) for row in named if row["userid"]))
    return [row for row in chosen if not _is_nobody(row["userid"])]


def _named_by(column: str, row: CsvRow) -> CsvRow:
    try:
        return replace(row, values={**row.values, "userid": identifier(row[column])})
    except ValueError as error:
        return replace(row, values=dict.fromkeys(row.values, ""), problem=f"{column} {error}")


def _is_nobody(name: str) -> bool:
    """Return whether this is a row of totals or a rule of dashes."""
    return name.casefold() in _SUMMARY_ROWS or re.fullmatch(r"[\W_]+", name) is not None


def _enrolment(learner: str, rows: list[CsvRow]) -> Enrolment:
    roles = [role for row in rows for role in re.split("[,;、]", row["role"]) if role.strip()]
    return Enrolment(
        learner,
        teacher=bool(roles) and all(_TEACHERS.search(role) for role in roles),
        name=max((row["name"] for row in rows), key=len),
        groups=tuple(sorted({row["group"] for row in rows if row["group"]})),
    )


def _grade(row: CsvRow, decimal_comma: bool) -> Grade:
    if not row["userid"]:
        raise ValueError(row.problem or "userid is empty")
    letter, score = _given(row["grade"]), _given(row["score"])
    if letter and re.fullmatch(r"[-+.,\d][-+.,\d %点/E]*", letter):
        letter, score = None, score or letter
    if not letter and not score:
        raise ValueError("no grade")
    return Grade(row["userid"], letter, _number(score, decimal_comma) if score else None)


def _given(cell: str) -> str | None:
    text = grade_name(cell.removeprefix("'"))  # Exports guard formulas with it.
    return None if text in _MISSING else text


def _number(text: str, decimal_comma: bool) -> float:
    text = text.replace(" ", "").rstrip("%点")
    if not decimal_comma and re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise ValueError("the comma in the score may mark decimals or thousands (write 1234 or 1.234)")
    if not re.fullmatch(r"[-+]?(\d{1,15}([.,]\d*)?|[.,]\d+)(E[-+]?\d\d?)?", text):
        raise ValueError("the score is not a number such as 82.5")
    return float(text.replace(",", "."))


def _agreed(given: list[tuple[int, Grade]], faults: _Faults) -> Grade | None:
    lines, grades = [line for line, _ in given], {grade for _, grade in given}
    if len(grades) > 1:
        faults["one learner has different grades, so left out"] += lines
        return None
    if len(lines) > 1:
        faults["an earlier row is repeated, and counts once"] += lines[1:]
    return grades.pop()


def _lines(numbers: list[int]) -> str:
    more = f" and {len(numbers) - _LINES_NAMED} more" if len(numbers) > _LINES_NAMED else ""
    return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, sorted(numbers)[:_LINES_NAMED]))}{more}"
