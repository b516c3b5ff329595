"""Sets a class's quiz results beside its reading, unit by unit."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from lector.connector.analytics.deck_reading import FLICK_S, shown_pages
from lector.connector.analytics.quizzes import PlacedQuestion, Tally, placed_questions
from lector.connector.analytics.roster import Student, people
from lector.connector.analytics.scope import Scope, shared
from lector.connector.store.columns import columns_by_day
from lector.connector.store.days import day_number
from lector.connector.store.queries.activity import QUARTER_US
from lector.connector.store.queries.quizzes import Answer, StoredQuestion, last_answers
from lector.connector.store.queries.units import StoredUnit
from lector.connector.store.schema.times import slide_times
from lector.scoring.arrays import Bools, Floats, Ints
from lector.scoring.reading.events import SECOND

Outcome = Literal["wrong", "unread", "fine", "unanswered"]
"""Read it and got it wrong; did not read it; read it and got it right; read it and has no marked answer."""
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

_NO_ANSWER, _UNMARKED, _WRONG, _RIGHT = range(4)
_EVER = 2**31 - 1


class QuestionResult(NamedTuple):
    placed: PlacedQuestion
    answered: int
    tally: Tally


class StudentResult(NamedTuple):
    outcome: Outcome
    seconds: float
    tally: Tally


@dataclass(frozen=True, slots=True)
class UnitResult:
    """Each array has a figure for each of `QuizResults.students`. Reading counts up to their last answer."""

    unit: StoredUnit
    questions: tuple[QuestionResult, ...]
    right: Ints
    wrong: Ints
    seconds: Floats
    read: Bools
    outcomes: Ints
    """Indices into OUTCOMES."""

    def count(self, outcome: Outcome) -> int:
        return len(self.places(outcome))

    def places(self, outcome: Outcome) -> Ints:
        return np.flatnonzero(self.outcomes == OUTCOMES.index(outcome))

    def tally(self, read: bool) -> Tally:
        """Sum the answers of those who read the unit, or of those who did not."""
        return Tally(*(int(marks[self.read == read].sum()) for marks in (self.right, self.wrong)))

    def of(self, place: int) -> StudentResult:
        tally = Tally(int(self.right[place]), int(self.wrong[place]))
        return StudentResult(OUTCOMES[self.outcomes[place]], float(self.seconds[place]), tally)

    def by_topic(self) -> dict[int | None, Tally]:
        tallies: dict[int | None, Tally] = defaultdict(Tally)
        for placed, _, (right, wrong) in self.questions:
            before = tallies[placed.topic]
            tallies[placed.topic] = Tally(before.right + right, before.wrong + wrong)
        return dict(tallies)


@dataclass(frozen=True, slots=True)
class QuizResults:
    students: tuple[Student, ...]
    questions: tuple[QuestionResult, ...]
    units: tuple[UnitResult, ...]
    """The units that have a question, in the course's order."""

    @property
    def nbytes(self) -> int:
        return sum(5 * one.seconds.nbytes for one in self.units)


@dataclass(frozen=True, slots=True)
class _Answers:
    """Questions x students: what each last answered, and on which of the course's days."""

    students: tuple[Student, ...]
    marks: NDArray[np.int8]
    days: NDArray[np.int32]
    asked: Bools
    """Whether anybody, a teacher included, has an answer to each question that was not voided or erased."""

    @property
    def nbytes(self) -> int:
        return self.marks.nbytes + self.days.nbytes


def quiz_results(db: Connection, scope: Scope, *, released_only: bool = False) -> QuizResults:
    """Return the results of a scope's students over the whole course, whatever its week."""
    placed = [one for one in placed_questions(db, scope.course) if one.released or not released_only]
    # A teacher's correction or release changes the key, and so shows at once.
    state = tuple(
        (one.question, one.released, one.state, one.unit and one.unit.number, one.slide, one.topic)
        for one in placed
    )
    return scope.figures.get(
        (QuizResults, scope.own, scope.group, state), lambda: _results(db, scope, placed)
    )


def _results(db: Connection, scope: Scope, placed: Sequence[PlacedQuestion]) -> QuizResults:
    answers = _answers(db, scope, tuple(one.question for one in placed))
    right, wrong = answers.marks == _RIGHT, answers.marks == _WRONG
    counts = ((answers.marks != _NO_ANSWER).sum(axis=1), right.sum(axis=1), wrong.sum(axis=1))
    questions = {
        row: QuestionResult(one, answered, Tally(*tally))
        for row, (one, answered, *tally) in enumerate(zip(placed, *(c.tolist() for c in counts), strict=True))
        if answers.asked[row]
    }
    units, rows = {}, defaultdict(list)
    for row, one in questions.items():
        if unit := one.placed.unit:
            units[unit.number] = unit
            rows[unit.number].append(row)
    ordered = sorted(units.values(), key=lambda unit: (unit.deck.position, unit.first_page))
    last_days = [np.where(right | wrong, answers.days, 0)[rows[one.number]].max(axis=0) for one in ordered]
    until = np.array([np.where(days, days, _EVER) for days in last_days])
    found = []
    reading, seen = _slide_seconds(db, scope.course.number, answers.students, ordered, until)
    decks = {unit.deck.number: unit.deck for unit in ordered}
    shown = {number: shown_pages(db, deck, seen) for number, deck in decks.items()}
    for unit, seconds in zip(ordered, reading, strict=True):
        own = rows[unit.number]
        tallies, total = (right[own].sum(axis=0), wrong[own].sum(axis=0)), seconds.sum(axis=0)
        pages = shown[unit.deck.number].intersection(range(unit.first_page, unit.last_page + 1))
        read = 2 * (seconds >= FLICK_S).sum(axis=0) >= max(len(pages), 1)
        outcomes = _outcomes(read, *tallies)
        found.append(UnitResult(unit, tuple(questions[row] for row in own), *tallies, total, read, outcomes))
    return QuizResults(answers.students, tuple(questions.values()), tuple(found))


def _outcomes(read: Bools, right: Ints, wrong: Ints) -> Ints:
    tests: Mapping[Outcome, Bools] = {"unread": ~read, "fine": right > wrong, "wrong": wrong > 0}
    return np.select(list(tests.values()), list(map(OUTCOMES.index, tests)), OUTCOMES.index("unanswered"))


@shared
def _answers(db: Connection, scope: Scope, questions: tuple[StoredQuestion, ...]) -> _Answers:
    answers = last_answers(db, questions)
    students = quiz_takers(db, scope, answers)
    shape, places = (len(questions), len(students)), {one.number: at for at, one in enumerate(students)}
    marks, days = np.zeros(shape, np.int8), np.zeros(shape, np.int32)
    day_of = cache(lambda quarter: day_number(scope.course.calendar.day_of(quarter * QUARTER_US)))
    for row, question in enumerate(questions):
        theirs = {places[n]: one for n, one in answers[question.number].items() if n in places}
        marks[row, list(theirs)] = list(map(_mark, theirs.values()))
        days[row, list(theirs)] = [day_of(one.time_us // QUARTER_US) for one in theirs.values()]
    return _Answers(students, marks, days, np.array([bool(answers[one.number]) for one in questions]))


def quiz_takers(
    db: Connection, scope: Scope, answers: Mapping[int, Mapping[int, Answer]]
) -> tuple[Student, ...]:
    """Return a scope's students and, where no roster says who they are, those who answered but never read."""
    students = tuple(scope.students.values())
    others = {number for some in answers.values() for number in some} - scope.students.keys()
    if not others or scope.own or any(one.enrolled for one in scope.figures.students):
        return students
    known = (one for one in people(db, scope.course.number, others) if one.number in others)
    return *students, *(replace(one, name=one.learner) for one in known if not (one.teacher or one.has_left))


def _mark(answer: Answer) -> int:
    return _UNMARKED if answer.right is None else _RIGHT if answer.right else _WRONG


def _slide_seconds(
    db: Connection, course: int, students: Sequence[Student], units: Sequence[StoredUnit], until: Ints
) -> tuple[list[Floats], set[tuple[int, int]]]:
    """Return slides x students for each unit: the seconds up to the days in `until`, units x students.

    The second result has each (deck, slide) of those decks that anybody has ever seen.
    """
    seen: set[tuple[int, int]] = set()
    if not units:
        return [], seen
    slides = [(unit.deck.number, slide) for unit in units for slide in unit.slides]
    rows = {key: row for row, key in enumerate(slides)}
    places = {one.number: place for place, one in enumerate(students)}
    sizes = [len(unit.slides) for unit in units]
    owner, seconds = np.repeat(np.arange(len(units)), sizes), np.zeros((len(slides), len(places)))
    where = (slide_times.c.course == course) & slide_times.c.deck.in_({d for d, _ in slides})
    wanted = slide_times.c["learner", "deck", "slide", "time_us"]
    for day, (learner, deck, slide, time_us) in columns_by_day(db, slide_times, where, *wanted):
        keys = list(zip(deck.tolist(), slide.tolist(), strict=True))
        seen.update(keys)
        row = np.array([rows.get(key, -1) for key in keys])
        place = np.array([places.get(number, -1) for number in learner.tolist()])
        counts = np.flatnonzero((row >= 0) & (place >= 0))
        counts = counts[day <= until[owner[row[counts]], place[counts]]]
        np.add.at(seconds, (row[counts], place[counts]), time_us[counts])
    return np.split(seconds / SECOND, np.cumsum(sizes)[:-1]), seen
