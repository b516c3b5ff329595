"""Serves quiz questions with their matches, students' answers, and results beside reading by unit."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from lector.adapters.xapi.outgoing.topic_time import topic_iri
from lector.connector.analytics.quiz_results import Outcome, StudentResult, quiz_results, quiz_takers
from lector.connector.analytics.quizzes import MatchState, PlacedQuestion, placed_questions
from lector.connector.analytics.roster import LearnerIndex, Student
from lector.connector.analytics.scope import scope_of
from lector.connector.store.database import Connection
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.matrix import topic_keys, topic_phrases
from lector.connector.store.queries.quizzes import last_answers
from lector.connector.store.queries.units import StoredUnit
from lector.connector.web.api.auth import ApiClient, TheClient, TheCourse
from lector.connector.web.api.parameters import ByLearner, OfLearner, Page, Paged, naming, page_of
from lector.scoring.calendar import from_us

router = APIRouter(tags=["Quizzes"], prefix="/courses/{course}")


class ByRelease(ByLearner):
    released_only: bool = Field(False, description="Set it if students will see the reply.")


class Placed(BaseModel):
    quiz_id: str
    quiz: str
    question_id: str
    released: bool = Field(description="Whether the teacher lets students see their results of this quiz.")
    material: str | None = None
    unit_id: str | None = Field(None, description="Null for a question that is in no unit.")
    unit: str | None = None
    topic_id: str | None = None
    topic: str | None = None


class Question(Placed):
    name: str
    text: str = Field(description="Never pass it, or the name, on to students.")
    match: MatchState = Field(description="By Lector, by the teacher, too poor to count, or not yet tried.")
    answered: int
    right: int
    wrong: int


class QuizAnswer(Placed, OfLearner):
    time: datetime
    right: bool | None = Field(description="Null where the statement does not say.")


class QuizResult(OfLearner):
    material: str
    unit_id: str
    unit: str
    outcome: Outcome = Field(description="`unread`, or else having read it: `wrong`, `fine` or `unanswered`.")
    seconds: float = Field(description="Reading of the unit, up to the day of the last marked answer in it.")
    right: int
    wrong: int


@router.get("/questions")
def list_questions(client: TheClient, course: TheCourse, asked: Annotated[Paged, Query()]) -> Page[Question]:
    """The questions that have been answered, with their units and topics."""
    with client.store.read() as db:
        found, describe = quiz_results(db, scope_of(db, course, None)).questions, _describer(db, course)
    items = {
        (placed.question.number,): Question(
            **describe(placed),
            **tally._asdict(),
            name=placed.question.name,
            text=placed.question.text,
            match=placed.state,
            answered=answered,
        )
        for placed, answered, tally in found
    }
    return page_of(((key, items[key]) for key in sorted(items)), asked, 1)


@router.get("/answers")
def list_answers(
    client: TheClient, course: TheCourse, asked: Annotated[ByRelease, Query()]
) -> Page[QuizAnswer]:
    """Whether each student's last answer to each question was right."""
    with client.store.read() as db:
        placed = [one for one in placed_questions(db, course) if one.released or not asked.released_only]
        answers, describe = last_answers(db, [one.question for one in placed]), _describer(db, course)
        chosen = _chosen(db, client, asked, quiz_takers(db, scope_of(db, course, None), answers))
    placed.sort(key=lambda one: one.question.number)
    keyed = (
        (
            (student.number, one.question.number),
            QuizAnswer(**naming(student), **describe(one), time=from_us(answer.time_us), right=answer.right),
        )
        for _, student in chosen
        for one in placed
        if (answer := answers[one.question.number].get(student.number))
    )
    return page_of(keyed, asked, 2)


@router.get("/quiz-results")
def list_quiz_results(
    client: TheClient, course: TheCourse, asked: Annotated[ByRelease, Query()]
) -> Page[QuizResult]:
    """For each student and each unit that has questions: whether they read it, and whether they got it."""
    with client.store.read() as db:
        found = quiz_results(db, scope_of(db, course, None), released_only=asked.released_only)
        chosen = _chosen(db, client, asked, found.students)
    units = sorted(found.units, key=lambda result: result.unit.number)
    keyed = (
        ((student.number, result.unit.number), _result(student, result.unit, result.of(place)))
        for place, student in chosen
        for result in units
    )
    return page_of(keyed, asked, 2)


def _chosen(
    db: Connection, client: ApiClient, asked: ByLearner, students: Sequence[Student]
) -> list[tuple[int, Student]]:
    """Return the students whom a call asks for, with their places, by number and from the cursor on."""
    index, (first, _) = LearnerIndex(db, students, client.settings.home_page), asked.key(2) or (0, 0)
    named = students if asked.learner is None else index.called(asked.learner)
    wanted = {one.number for one in named if one.number >= first and asked.group in (None, *one.groups)}
    return sorted(
        ((at, one) for at, one in enumerate(students) if one.number in wanted), key=lambda p: p[1].number
    )


def _result(student: Student, unit: StoredUnit, own: StudentResult) -> QuizResult:
    return QuizResult(
        **naming(student),
        **own.tally._asdict(),
        material=unit.deck.material,
        unit_id=unit.iri,
        unit=unit.name,
        outcome=own.outcome,
        seconds=own.seconds,
    )


def _describer(db: Connection, course: StoredCourse) -> Callable[[PlacedQuestion], dict[str, Any]]:
    """Return what gives the fields of `Placed`."""
    keys, phrases = topic_keys(db, course.number), topic_phrases(db, course.number)

    def describe(placed: PlacedQuestion) -> dict[str, Any]:
        asked, unit = placed.question, placed.unit
        fields = {"quiz_id": asked.quiz.id, "quiz": asked.quiz.name, "question_id": asked.id}
        if unit:
            fields |= {"material": unit.deck.material, "unit_id": unit.iri, "unit": unit.name}
        if placed.topic:
            fields |= {"topic_id": topic_iri(course.id, keys[placed.topic]), "topic": phrases[placed.topic]}
        return {**fields, "released": placed.released}

    return describe
