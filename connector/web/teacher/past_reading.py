"""Shows what applying the outline to past reading would send, and asks the service to do it."""

from fastapi import APIRouter, Depends, Response
from fastapi.responses import RedirectResponse

from lector.connector.pipeline.topic_choices import request_restate
from lector.connector.web.current_user import TheFormUser, TheUser, require_editor

router = APIRouter(prefix="/teacher/{course:int}/topics/past", dependencies=[Depends(require_editor)])


@router.get("")
def preview(user: TheUser) -> Response:
    return user.page("past_reading.html")


@router.post("")
def apply(user: TheFormUser) -> Response:
    request_restate(user.store, user.course.number)
    return RedirectResponse(f"{user.session.home}topics", 303)
