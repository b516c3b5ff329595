"""Serves the page on which a teacher selects content, and opens the deck of an activity made there."""

from collections.abc import Sequence

from fastapi import APIRouter, Depends, Response
from fastapi.responses import RedirectResponse

from lector.connector.access.activities import Opening, Selecting, purpose
from lector.connector.access.deck_links import deck_number
from lector.connector.access.picker import WHOLE_COURSE, answer, offer
from lector.connector.access.sessions import grant_deck
from lector.connector.pipeline.uploads import UploadRefused
from lector.connector.web.current_user import CurrentUser, TheUser, require_editor
from lector.connector.web.middleware import allow_form_to
from lector.connector.web.upload_form import OWN_LIMIT, TheUpload, upload_limits
from lector.connector.web.wanted_slide import forget_slide, wanted_slide

_RELOAD_S = 3

router = APIRouter()


@router.get("/teacher/{course:int}/select", dependencies=[Depends(require_editor)])
def picker(user: TheUser, launch: str = "") -> Response:
    return _picker(user, purpose(user, Selecting, launch))


@router.post("/teacher/{course:int}/select", max_body_size=OWN_LIMIT)
def select_content(user: TheUser, form: TheUpload, launch: str = "") -> Response:
    selecting, chosen = purpose(user, Selecting, launch), form.texts("choice")
    try:
        token = answer(user, selecting, chosen, form.files, user.translator("picker.course_activity"))
    except UploadRefused as refused:
        return _picker(user, selecting, chosen, refused)
    allow_form_to(user.request, selecting.request.return_url)
    return user.page("selected.html", return_url=selecting.request.return_url, token=token)


@router.get("/{role}/{course:int}/open")
def open_activity(user: TheUser, launch: str = "") -> Response:
    """Grant the activity's deck and go to it, or show a page that reloads until the deck is ready."""
    if number := deck_number(user.store, user.course.number, purpose(user, Opening, launch).linked):
        grant_deck(user.store, user.session, number)
        address, wanted = f"{user.session.home}decks/{number}", wanted_slide(user.request, user.course.number)
        if not wanted or wanted.deck != number:
            return RedirectResponse(address, 303)
        onward = RedirectResponse(f"{address}?page={wanted.page}", 303)
        forget_slide(onward, user.context)
        return onward
    response = user.page("notice.html", 202, reason="preparing")
    response.headers["Refresh"] = str(_RELOAD_S)
    return response


def _picker(
    user: CurrentUser, selecting: Selecting, chosen: Sequence[str] = (), refused: UploadRefused | None = None
) -> Response:
    with user.store.read() as db:
        offered = offer(db, user, selecting)
    return user.page(
        "picker.html",
        400 if refused else 200,
        offer=offered,
        several=selecting.request.accept_multiple,
        whole_course=WHOLE_COURSE,
        chosen=chosen,
        refused=refused,
        limits=upload_limits(user.settings),
    )
