"""Shows what applying the outline to past reading would send, and asks the service to do it."""

from functools import partial

from fastapi import APIRouter, Depends, Response
from fastapi.responses import RedirectResponse

from lector.connector.pipeline.restate import preview_restate
from lector.connector.pipeline.topic_choices import request_restate, stored_choices
from lector.connector.web.current_user import TheFormUser, TheUser, require_editor

router = APIRouter(prefix="/teacher/{course:int}/topics/past", dependencies=[Depends(require_editor)])


@router.get("")
def preview(user: TheUser) -> Response:
    """There are figures only once the matrix follows the teacher's choices, and no restate is under way."""
    with user.store.read() as db:
        choices, found = stored_choices(db, user.course.number), None
        if choices.applied and not choices.restating:
            compute = partial(preview_restate, db, user.course.number, user.settings.statements)
            found = user.scope(db).figures.get(preview_restate, compute)
    return user.page("past_reading.html", preview=found, requested=choices.restating)


@router.post("")
def apply(user: TheFormUser) -> Response:
    request_restate(user.store, user.course.number)
    return RedirectResponse(f"{user.session.home}topics", 303)
