"""Parses grades and rosters from CSV. Learners come as the file names them; messages give line numbers."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from lector.adapters.csv.table import CsvRow, read_table
from lector.adapters.materials.base import Enrolment
from lector.scoring.errors import LectorError

_SYNONYMS = {
    "userid": ("learner", "student_id", "student", "user", "username", "email", "email_address"),
    "score": ("course_total", "total", "points"),
    "name": ("full_name",),
    "group": ("groups",),
    "role": ("roles",),
}
_MISSING = {"", "-", "–", "—", "NA", "N/A", "#N/A", "NAN", "NULL", "NONE"}
_TEACHERS = re.compile(r"teacher|instructor|manager|assistant|\bta\b|教員|教師", re.IGNORECASE)
_SUMMARY_ROWS = {"total", "sum", "average", "mean", "overall average", "合計", "平均"}
_LINES_NAMED = 10

_Faults = dict[str, list[int]]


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


def read_grades(path: Path, encoding: str = "utf-8") -> Grades:
    """Parse the columns `userid`, and `grade` or `score`. A number under `grade` is a score.

    A learner with two different grades has none. Raises LectorError if no learner has a grade.
    """
    rows = _rows(path, ("grade", "score"), encoding)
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
        message = f"{path} holds no grades: it needs a column grade (letters) or score."
        raise LectorError(" ".join((message, *problems)))
    return Grades(tuple(grades), problems)


def read_roster(path: Path, encoding: str = "utf-8") -> tuple[Enrolment, ...]:
    """Parse the column `userid`, and perhaps `name`, `role` and `group`. A learner has a row for each group.

    Raises LectorError for a row that cannot be read, since a missing student could never be flagged.
    """
    by_learner: dict[str, list[CsvRow]] = defaultdict(list)
    for row in _rows(path, ("name", "role", "group"), encoding):
        if not row["userid"]:
            raise LectorError(f"{path}, line {row.line}: {row.problem or 'userid is empty'}.")
        by_learner[row["userid"]].append(row)
    if not by_learner:
        raise LectorError(f"{path} lists nobody below its header.")
    return tuple(_enrolment(learner, rows) for learner, rows in by_learner.items())


def _rows(path: Path, columns: tuple[str, ...], encoding: str) -> list[CsvRow]:
    rows = read_table(path, ("userid",), columns, encoding=encoding, synonyms=_SYNONYMS, ids=("userid",))
    return [row for row in rows if not _is_nobody(row["userid"])]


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
    if letter and not letter[0].isalpha():
        letter, score = None, score or letter
    if not letter and not score:
        raise ValueError("no grade")
    return Grade(row["userid"], letter, _number(score, decimal_comma) if score else None)


def _given(cell: str) -> str | None:
    text = "".join(unicodedata.normalize("NFKC", cell).replace("−", "-").upper().split())
    return None if text in _MISSING else text


def _number(text: str, decimal_comma: bool) -> float:
    text = text.rstrip("%点")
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
