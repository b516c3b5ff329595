"""Shows reading against quiz results, and lets a teacher correct matches and release quizzes."""

from collections import Counter
from itertools import chain
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Response
from fastapi.responses import RedirectResponse

from lector.connector.analytics.deck_reading import FLICK_S
from lector.connector.analytics.quiz_results import OUTCOMES, Outcome, quiz_results
from lector.connector.analytics.quiz_tables import QUIZ_TABLES
from lector.connector.analytics.quizzes import PlacedQuestion, placed_questions
from lector.connector.pipeline.quizzes import choose_unit, set_released, undo_choice
from lector.connector.store.database import Connection
from lector.connector.store.file_views import opened_files
from lector.connector.store.queries.matrix import topic_phrases
from lector.connector.store.queries.units import course_units
from lector.connector.web.context import PageError
from lector.connector.web.current_user import CurrentUser, TheFormUser, TheUser, require_editor
from lector.connector.web.rendering import PageSlice
from lector.connector.web.teacher.downloads import csv_file
from lector.scoring.reading.versions import NEVER

_UNITS, _ROWS = 15, 25

router = APIRouter(prefix="/teacher/{course:int}/quizzes")


@router.get("")
def by_unit(
    user: TheUser, group: str = "", by: Literal["wrong", "unread", "course"] = "wrong", rows: int = 1
) -> Response:
    with user.store.read() as db:
        scope = user.scope(db, group=group)
        found = quiz_results(db, scope)
    units = found.units if by == "course" else sorted(found.units, key=lambda one: -one.count(by))
    return user.page(
        "quizzes.html",
        scope=scope,
        by=by,
        outcomes=OUTCOMES,
        units=PageSlice(units, rows, _UNITS),
        states=Counter(one.placed.state for one in found.questions),
        unmarked=sum(one.answered > one.tally.marked for one in found.questions),
        releases={one.placed.question.quiz: one.placed.released for one in found.questions},
        tables=QUIZ_TABLES,
        flick_s=FLICK_S,
    )


@router.get("/units/{number:int}")
def one_unit(user: TheUser, number: int, group: str = "", show: Outcome = "wrong", rows: int = 1) -> Response:
    with user.store.read() as db:
        scope = user.scope(db, group=group)
        found = quiz_results(db, scope)
        if not (result := next((one for one in found.units if one.unit.number == number), None)):
            raise PageError(404, "not_found")
        phrases = topic_phrases(db, user.course.number)
        files = opened_files(db, user.course, 0, NEVER) if show == "unread" else {}
    return user.page(
        "quiz_unit.html",
        scope=scope,
        result=result,
        show=show,
        outcomes=OUTCOMES,
        places=PageSlice(result.places(show).tolist(), rows, _ROWS),
        students=found.students,
        phrases=phrases,
        files=files,
        flick_s=FLICK_S,
    )


@router.get("/questions")
def questions(user: TheUser, quiz: int = 0, only: Literal["", "open"] = "", rows: int = 1) -> Response:
    with user.store.read() as db:
        found, phrases = quiz_results(db, user.scope(db)).questions, topic_phrases(db, user.course.number)
    shown = [
        one
        for one in found
        if quiz in (0, one.placed.question.quiz.number) and only in ("", one.placed.state)
    ]
    return user.page(
        "quiz_questions.html",
        quizzes={one.placed.question.quiz.number: one.placed.question.quiz.name for one in found},
        quiz=quiz,
        only=only,
        questions=PageSlice(shown, rows, _ROWS),
        phrases=phrases,
    )


@router.get("/questions/{number:int}")
def one_question(user: TheUser, number: int, saved: bool = False) -> Response:
    with user.store.read() as db:
        placed, units = _question(db, user, number), course_units(db, user.course.number)
        phrases = topic_phrases(db, user.course.number)
    return user.page("quiz_question.html", placed=placed, units=units, phrases=phrases, saved=saved)


@router.post("/questions/{number:int}", dependencies=[Depends(require_editor)])
def correct(
    user: TheFormUser,
    number: int,
    action: Annotated[Literal["choose", "undo"], Form()],
    unit: Annotated[int, Form()] = 0,
    topic: Annotated[int, Form()] = 0,
) -> Response:
    """Save a teacher's choice, where unit 0 is none. A topic that the unit does not teach is ignored."""
    with user.store.read() as db:
        _question(db, user, number)
        chosen = next((one for one in course_units(db, user.course.number) if one.number == unit), None)
    if action == "undo":
        undo_choice(user.store, user.course.number, number)
    elif unit and not chosen:
        raise PageError(409, "old_form")
    else:
        taught = chosen and topic in dict(chosen.topics)
        choose_unit(user.store, user.course.number, number, chosen, topic if taught else None)
    return RedirectResponse(f"{user.session.home}quizzes/questions/{number}?saved=true", 303)


@router.post("/release", dependencies=[Depends(require_editor)])
def release(user: TheFormUser, quiz: Annotated[int, Form()], released: Annotated[bool, Form()]) -> Response:
    with user.store.read() as db:
        if all(one.question.quiz.number != quiz for one in placed_questions(db, user.course)):
            raise PageError(404, "not_found")
    set_released(user.store, user.course.number, quiz, released)
    return RedirectResponse(f"{user.session.home}quizzes#release", 303)


@router.get("/{name}.csv")
def download(user: TheUser, name: str, group: str = "") -> Response:
    if name not in QUIZ_TABLES:
        raise PageError(404, "not_found")
    header, rows = QUIZ_TABLES[name]
    with user.store.read() as db:
        scope = user.scope(db, group=group)
        return csv_file(user, name, scope, chain([header], rows(db, scope)))


def _question(db: Connection, user: CurrentUser, number: int) -> PlacedQuestion:
    for placed in placed_questions(db, user.course):
        if placed.question.number == number:
            return placed
    raise PageError(404, "not_found")
