"""Serves the page on which a teacher replaces and removes uploaded decks."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Response
from fastapi.responses import RedirectResponse

from lector.connector.access.decks import open_decks
from lector.connector.pipeline.uploads import UploadRefused, course_uploads, remove_upload, replace_upload
from lector.connector.web.current_user import CurrentUser, TheFormUser, TheUser, require_editor
from lector.connector.web.upload_form import OWN_LIMIT, TheUpload, upload_limits
from lector.scoring.calendar import from_us

router = APIRouter(prefix="/teacher/{course:int}/uploads", dependencies=[Depends(require_editor)])


@router.get("")
def uploads(user: TheUser) -> Response:
    return _page(user)


@router.post("/replace", max_body_size=OWN_LIMIT)
def replace(user: TheUser, form: TheUpload) -> Response:
    try:
        if len(form.files) != 1:
            raise UploadRefused("one_file")
        replace_upload(
            user.store, user.settings, user.course.number, "".join(form.texts("key")), form.files[0]
        )
    except UploadRefused as refused:
        return _page(user, refused)
    return RedirectResponse(f"{user.session.home}uploads", 303)


@router.post("/remove")
def remove(user: TheFormUser, key: Annotated[str, Form()]) -> Response:
    try:
        remove_upload(user.store, user.course.number, key)
    except UploadRefused as refused:
        return _page(user, refused)
    return RedirectResponse(f"{user.session.home}uploads", 303)


def _page(user: CurrentUser, refused: UploadRefused | None = None) -> Response:
    with user.store.read() as db:
        uploaded = course_uploads(db, user.course.number).values()
        ready = {(deck.key, deck.path.name): deck for deck in open_decks(db, user).values()}
    return user.page(
        "uploads.html",
        400 if refused else 200,
        uploads=[(one, from_us(one.modified_us), ready.get((one.key, one.file))) for one in uploaded],
        refused=refused,
        limits=upload_limits(user.settings),
    )
