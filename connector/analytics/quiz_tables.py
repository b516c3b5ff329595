"""Builds the rows of the exports about quizzes, which the commands, the pages and the API all give."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Connection

from lector.connector.analytics.quiz_results import Outcome, quiz_results, quiz_takers
from lector.connector.analytics.quizzes import MatchState, PlacedQuestion, placed_questions
from lector.connector.analytics.scope import Scope
from lector.connector.store.queries.matrix import topic_phrases
from lector.connector.store.queries.quizzes import last_answers
from lector.scoring.calendar import from_us


class QuestionRow(NamedTuple):
    course: str
    quiz: str
    question_id: str
    name: str
    text: str
    material: str | None
    unit: str | None
    topic: str | None
    match: MatchState
    released: bool
    answered: int
    right: int
    wrong: int


class AnswerRow(NamedTuple):
    course: str
    learner: str
    quiz: str
    question_id: str
    material: str | None
    unit: str | None
    topic: str | None
    released: bool
    time: str
    right: bool | None


class QuizResultRow(NamedTuple):
    course: str
    learner: str
    material: str
    unit: str
    outcome: Outcome
    seconds: float
    right: int
    wrong: int


def question_rows(db: Connection, scope: Scope) -> Iterator[QuestionRow]:
    phrases = topic_phrases(db, scope.course.number)
    for placed, answered, tally in quiz_results(db, scope).questions:
        asked = placed.question
        yield QuestionRow(
            *(scope.course.id, asked.quiz.name, asked.id, asked.name, asked.text),
            *_place(placed, phrases),
            *(placed.state, placed.released, answered),
            *tally,
        )


def answer_rows(db: Connection, scope: Scope) -> Iterator[AnswerRow]:
    phrases, questions = topic_phrases(db, scope.course.number), placed_questions(db, scope.course)
    answers = last_answers(db, [placed.question for placed in questions])
    for student in quiz_takers(db, scope, answers):
        for placed in questions:
            if answer := answers[placed.question.number].get(student.number):
                yield AnswerRow(
                    *(scope.course.id, student.learner, placed.question.quiz.name, placed.question.id),
                    *_place(placed, phrases),
                    *(placed.released, from_us(answer.time_us).isoformat(), answer.right),
                )


def quiz_result_rows(db: Connection, scope: Scope) -> Iterator[QuizResultRow]:
    found = quiz_results(db, scope)
    for place, student in enumerate(found.students):
        for result in found.units:
            outcome, seconds, tally = result.of(place)
            named = (scope.course.id, student.learner, result.unit.deck.material, result.unit.name)
            yield QuizResultRow(*named, outcome, seconds, *tally)


def _place(placed: PlacedQuestion, phrases: dict[int, str]) -> tuple[str | None, str | None, str | None]:
    if not placed.unit:
        return None, None, None
    return placed.unit.deck.material, placed.unit.name, phrases.get(placed.topic or 0)


QUIZ_TABLES = {
    "quiz-results": (QuizResultRow._fields, quiz_result_rows),
    "questions": (QuestionRow._fields, question_rows),
    "answers": (AnswerRow._fields, answer_rows),
}
