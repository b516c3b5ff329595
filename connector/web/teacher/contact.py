"""Lists whom a teacher should write to, and takes their notes."""

from functools import partial
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse

from lector.connector.analytics.contact_list import ContactList
from lector.connector.analytics.contacts import (
    LONGEST_NOTE,
    ContactKind,
    delete_contact,
    end_pause,
    save_contact,
)
from lector.connector.web.context import PageError
from lector.connector.web.current_user import CurrentUser, TheFormUser, TheUser
from lector.connector.web.rendering import PageSlice
from lector.connector.web.teacher.drafts import draft

_ROWS = 25
_WEEKS = (1, 2, 4, 8, 26)
View = Literal["", "noted"]

router = APIRouter(prefix="/teacher/{course:int}/contact")


@router.get("")
def contact_list(
    user: TheUser, group: str = "", rows: int = 1, view: View = "", student: int = 0, saved: int = 0
) -> Response:
    """Show the list, those who have a contact, or one `student`."""
    with user.store.read() as db:
        scope = user.scope(db, group=group)
        if student and student not in scope.students:
            raise PageError(404, "not_found")
        found = ContactList(db, scope, user.settings)
        shown = PageSlice([student] if student else found.noted if view else found.listed, rows, _ROWS)
        entries = found.entries(list(shown))
    return user.page(
        "contact.html",
        scope=scope,
        found=found,
        view="one" if student else view,
        shown=shown,
        entries=entries,
        saved=scope.students.get(saved),
        draft=partial(draft, user.translator, user.course.title),
        weeks=_WEEKS,
        longest_note=LONGEST_NOTE,
    )


@router.post("/{number:int}")
def add(
    user: TheFormUser,
    number: int,
    kind: Annotated[ContactKind, Form()],
    weeks: Annotated[int, Form(ge=1, le=max(_WEEKS))] = 1,
    note: Annotated[str, Form()] = "",
) -> Response:
    # A browser counts a line break as one character, and sends two.
    note = note.replace("\r\n", "\n").replace("\0", "").strip()
    if len(note) > LONGEST_NOTE:
        raise PageError(400, "long_note")
    _check_visible(user, number)
    rank = None
    # A rank among one's own groups would mean nothing to the other teachers.
    if user.own_groups is None:
        with user.store.read() as db:
            risk = ContactList(db, user.scope(db), user.settings).risks.get(number)
        rank = risk.rank if risk else None
    if not save_contact(user.store, user.course.number, number, kind, note=note, days=7 * weeks, rank=rank):
        raise PageError(409, "many_notes")
    return _back(user, saved=number)


@router.post("/{number:int}/resume")
def resume(user: TheFormUser, number: int) -> Response:
    _check_visible(user, number)
    end_pause(user.store, user.course.number, number)
    return _back(user)


@router.post("/{number:int}/delete")
def remove(user: TheFormUser, number: int, id: Annotated[str, Form(pattern="^[0-9a-f]{16}$")]) -> Response:
    _check_visible(user, number)
    delete_contact(user.store, user.course.number, number, id)
    return _back(user)


def _check_visible(user: CurrentUser, number: int) -> None:
    with user.store.read() as db:
        if number not in user.scope(db).students:
            raise PageError(404, "not_found")


def _back(user: CurrentUser, **changes: int) -> Response:
    """Return to the view that the form came from, whose query its address repeats."""
    query = urlencode({**user.request.query_params, **changes})
    return RedirectResponse(f"{user.session.home}contact?{query}", 303)
