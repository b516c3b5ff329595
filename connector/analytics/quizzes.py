"""Places a course's quiz questions in its units, and counts one student's right and wrong answers there."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, select

from lector.connector.store.persons import same_person
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.quizzes import Answer, StoredQuestion, course_questions, last_answers
from lector.connector.store.queries.units import StoredUnit, course_units
from lector.connector.store.schema.quizzes import question_choices, question_matches, released_quizzes

MatchState = Literal["matched", "chosen", "open", "waiting"]
"""The model's match; the teacher's; too poor a match to count; or none has been tried yet."""


@dataclass(frozen=True, slots=True)
class PlacedQuestion:
    """A question with the unit in which it counts, if any. An open one may have a `guess`."""

    question: StoredQuestion
    released: bool
    state: MatchState
    unit: StoredUnit | None = None
    slide: int | None = None
    topic: int | None = None
    guess: StoredUnit | None = None


class Tally(NamedTuple):
    """How many questions were last answered rightly and wrongly."""

    right: int = 0
    wrong: int = 0

    @classmethod
    def of(cls, answers: Iterable[Answer]) -> "Tally":
        marks = [answer.right for answer in answers]
        return cls(marks.count(True), marks.count(False))

    @property
    def marked(self) -> int:
        return self.right + self.wrong


def placed_questions(db: Connection, course: StoredCourse) -> list[PlacedQuestion]:
    if not (questions := course_questions(db, course)):
        return []
    matches, choices = (
        {row.question: row for row in db.execute(select(table).filter_by(course=course.number))}
        for table in (question_matches, question_choices)
    )
    released = set(db.scalars(select(released_quizzes.c.quiz).filter_by(course=course.number)))
    units = course_units(db, course.number)
    by_number = {unit.number: unit for unit in units}
    by_slide = {(unit.deck.number, slide): unit for unit in units for slide in unit.slides}

    def placed(question: StoredQuestion, match: Any, choice: Any) -> PlacedQuestion:
        shown = question.quiz.number in released
        guess = by_slide.get((match.deck, match.slide)) if match else None
        if choice and choice.unit is None:
            return PlacedQuestion(question, shown, "chosen")
        if choice and (unit := by_number.get(choice.unit) or by_slide.get((choice.deck, choice.slide))):
            topic = _taught(unit, choice.topic, match.topic if match else None)
            slide = match.slide if guess is unit and match.topic == topic else _slide_of(unit, topic)
            return PlacedQuestion(question, shown, "chosen", unit, slide, topic)
        if guess and match.sure:
            return PlacedQuestion(question, shown, "matched", guess, match.slide, _taught(guess, match.topic))
        return PlacedQuestion(question, shown, "open" if match else "waiting", guess=guess)

    return [placed(one, matches.get(one.number), choices.get(one.number)) for one in questions]


def answers_in_units(
    db: Connection, course: StoredCourse, only: Collection[int] | None, *, released_only: bool
) -> list[tuple[int, PlacedQuestion, Answer]]:
    """Return each learner's last answer to each question that is in a unit. `only` names identifiers."""
    placed = [one for one in placed_questions(db, course) if one.unit and (one.released or not released_only)]
    answers = last_answers(db, [one.question for one in placed], only) if placed else {}
    return [(who, one, answer) for one in placed for who, answer in answers[one.question.number].items()]


def own_results(
    db: Connection, course: StoredCourse, learner: int, *, released_only: bool
) -> Mapping[int, Tally]:
    """Return a learner's marked answers by unit number. A student may see only the released ones."""
    by_unit = defaultdict(list)
    for _, placed, answer in answers_in_units(
        db, course, same_person(db, learner), released_only=released_only
    ):
        if placed.unit and answer.right is not None:
            by_unit[placed.unit.number].append(answer)
    return {unit: Tally.of(answers) for unit, answers in by_unit.items()}


def _taught(unit: StoredUnit, *wanted: int | None) -> int | None:
    """Return the first of these topics that the unit still teaches, or else its heaviest."""
    topics = [topic for topic, _ in unit.topics]
    return next((topic for topic in (*wanted, *topics) if topic in topics), None)


def _slide_of(unit: StoredUnit, topic: int | None) -> int:
    weights = unit.deck.version.weights
    return max(unit.slides, key=lambda slide: dict(weights.get(slide, ())).get(topic or 0, 0))
