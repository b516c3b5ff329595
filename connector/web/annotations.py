"""Serves a student's own annotations to the reader, and takes their changes."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, Header, Response
from fastapi.responses import RedirectResponse

from lector.connector.access import annotations
from lector.connector.access.annotations import AnnotationInput, Number
from lector.connector.web.current_user import CurrentUser, TheFormUser, TheUser, check_form_token

_CHANGES_PER_MINUTE = 120

router = APIRouter(prefix="/student/{course:int}/annotations")


def _author(user: TheUser, x_form_token: Annotated[str, Header()] = "") -> CurrentUser:
    check_form_token(user, x_form_token)
    user.context.limit_rate(_CHANGES_PER_MINUTE, "annotations", user.session.learner)
    return user


_TheAuthor = Annotated[CurrentUser, Depends(_author)]


@router.get("")
def listed(user: TheUser, deck: Number, revision: Number) -> list[dict[str, str | int]]:
    with user.store.read() as db:
        found = annotations.in_revision(db, user, deck, revision)
    fields = ("id", "kind", "quote", "prefix", "suffix", "note")
    return [{"page": page} | {name: getattr(one, name) for name in fields} for one, page in found]


@router.put("/{id}", status_code=204)
def save(user: _TheAuthor, id: UUID, sent: AnnotationInput) -> None:
    annotations.save(user, id, sent)


@router.delete("/{id}", status_code=204)
def remove(user: _TheAuthor, id: UUID) -> None:
    annotations.remove(user, id)


@router.post("/{id}/remove")
def remove_from_list(user: TheFormUser, id: UUID, marks: Number = 1) -> Response:
    annotations.remove(user, id)
    return RedirectResponse(f"{user.session.home}?marks={marks}#annotations", 303)
