"""Matches the questions that have come in to units and topics, and stores what a teacher decides of them."""

from collections.abc import Callable, Iterator, Sequence

from sqlalchemy import Connection, delete, select

from lector.connector.pipeline.refresh.model_process import ModelConfig
from lector.connector.store import bulk
from lector.connector.store.database import Store, StoreError, insert_if_absent, upsert
from lector.connector.store.locks import job_lock
from lector.connector.store.outlines import courses_without_units
from lector.connector.store.queries.courses import StoredCourse, all_courses, course_by_number
from lector.connector.store.queries.matrix import CourseMatrix, course_matrix
from lector.connector.store.queries.quizzes import StoredQuestion, course_questions
from lector.connector.store.queries.units import StoredUnit
from lector.connector.store.rows import Row
from lector.connector.store.schema.quizzes import question_choices, question_matches, released_quizzes
from lector.connector.store.surrogate_ids import short_digest
from lector.scoring.errors import LectorError
from lector.scoring.matrix import Matrix
from lector.scoring.quizzes.match import Match
from lector.scoring.slides import Deck, Slide
from lector.scoring.topic_choices import TopicChoices
from lector.scoring.topics.options import ModelOptions

Matcher = Callable[[Sequence[Deck], Matrix, Sequence[Slide], ModelConfig], list[Match | None]]


class _MatchRow(Row, frozen=True):
    course: int
    question: int
    basis: int
    deck: int | None = None
    slide: int | None = None
    topic: int | None = None
    sure: bool = False


def match_new_questions(store: Store, options: ModelOptions, matcher: Matcher) -> Iterator[str | None]:
    """Match the new questions, and all after a new matrix. Yields after each course, with any problem."""
    with job_lock(store, "questions") as locked:
        with store.read() as db:
            lacking = courses_without_units(db)
            courses = [one for one in all_courses(db) if locked and one.number not in lacking]
        for course in courses:
            try:
                _match_course(store, course.number, options, matcher)
                yield None
            except StoreError:
                raise
            except LectorError as error:
                yield f"The quiz questions of {course.id} could not be matched: {error}"


def choose_unit(store: Store, course: int, question: int, unit: StoredUnit | None, topic: int | None) -> None:
    """Put a question in a unit, or in none, whatever the model finds. Without a topic, Lector picks one."""
    place = (unit.number, unit.deck.number, unit.slides[len(unit.slides) // 2]) if unit else (None,) * 3
    values = dict(zip(("unit", "deck", "slide"), place, strict=True))
    with store.write() as db:
        upsert(db, question_choices, course=course, question=question, topic=topic, **values)


def undo_choice(store: Store, course: int, question: int) -> None:
    with store.write() as db:
        db.execute(delete(question_choices).filter_by(course=course, question=question))


def set_released(store: Store, course: int, quiz: int, released: bool) -> None:
    """Let a quiz's results, later ones too, reach each student's own page and advice, or take them back."""
    with store.write() as db:
        if released:
            insert_if_absent(db, released_quizzes, course=course, quiz=quiz)
        else:
            db.execute(delete(released_quizzes).filter_by(course=course, quiz=quiz))


def _match_course(store: Store, number: int, options: ModelOptions, matcher: Matcher) -> None:
    with store.read() as db:
        if not (course := course_by_number(db, number)) or not (stale := _stale_questions(db, course)):
            return
        current = course_matrix(db, course)
    texts = [Slide(one.name, one.text) for one in stale]
    found = matcher(
        current.decks, current.matrix, texts, ModelConfig(options, TopicChoices(), course.language)
    )
    rows = [
        _MatchRow(number, question.number, _basis(course, question), *_numbered(match, current))
        for question, match in zip(stale, found, strict=True)
    ]
    with store.write() as db:
        bulk.upsert(db, question_matches, rows)


def _stale_questions(db: Connection, course: StoredCourse) -> list[StoredQuestion]:
    query = select(question_matches.c.question, question_matches.c.basis).filter_by(course=course.number)
    matched = dict(db.execute(query).all())
    return [one for one in course_questions(db, course) if matched.get(one.number) != _basis(course, one)]


def _basis(course: StoredCourse, question: StoredQuestion) -> int:
    return short_digest((course.version, question.name, question.text))


def _numbered(match: Match | None, current: CourseMatrix) -> tuple[int | None, int | None, int | None, bool]:
    if match is None:
        return None, None, None, False
    deck = current.stored[match.deck]
    topic = None if match.topic is None else current.topic_numbers[match.topic]
    return deck.number, deck.version.slides[match.page - 1], topic, match.sure
