"""Serves the page on which a teacher pins, hides and merges topics."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Response
from fastapi.responses import RedirectResponse

from lector.connector.access.decks import open_decks
from lector.connector.analytics.topic_slides import placed_topics
from lector.connector.pipeline.topic_choices import (
    LONGEST_PHRASE,
    InvalidChoice,
    TopicEdit,
    edit_choices,
    stored_choices,
)
from lector.connector.web.current_user import CurrentUser, TheFormUser, TheUser, require_editor
from lector.scoring.topics.normalize import topic_key

router = APIRouter(prefix="/teacher/{course:int}")


@router.get("/topics")
def topics(user: TheUser) -> Response:
    return _page(user)


@router.post("/topics", dependencies=[Depends(require_editor)])
def change_topics(
    user: TheFormUser,
    action: Annotated[TopicEdit, Form()],
    phrase: Annotated[tuple[str, ...], Form()] = (),
    recount: Annotated[bool, Form()] = False,
) -> Response:
    try:
        edit_choices(user.store, user.course.number, action, phrase, restate_past=recount)
    except InvalidChoice as error:
        return _page(user, str(error))
    return RedirectResponse(f"{user.session.home}topics", 303)


def _page(user: CurrentUser, problem: str = "") -> Response:
    with user.store.read() as db:
        choices = stored_choices(db, user.course.number)
        placed = placed_topics(db, user.course, open_decks(db, user))
    pinned = {topic_key(phrase) for phrase in (*choices.own.pin, *choices.teachers.pin)}
    return user.page(
        "topics.html",
        400 if problem else 200,
        problem=problem,
        choices=choices,
        topics=[topic for topic in placed if topic.places or topic_key(topic.phrase) in pinned],
        pinned={topic.number for topic in placed if topic_key(topic.phrase) in pinned},
        longest=LONGEST_PHRASE,
    )
