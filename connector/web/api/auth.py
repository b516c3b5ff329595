"""Lets a request reach a course only through its token."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from lector.connector.access.api_tokens import Grant, grant_of
from lector.connector.config.settings import Settings
from lector.connector.store.database import Store
from lector.connector.store.queries.courses import StoredCourse, all_courses
from lector.connector.store.schema.courses import courses

_BEARER = HTTPBearer(auto_error=False, description="A token from `lector token create`.")


@dataclass(frozen=True, slots=True)
class ApiClient:
    store: Store
    settings: Settings
    grant: Grant


def _caller(
    request: Request, credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
) -> ApiClient:
    state = request.app.state
    if credentials:
        with state.store.read() as db:
            if grant := grant_of(db, credentials.credentials):
                return ApiClient(state.store, state.settings, grant)
    raise HTTPException(401, "Send a valid token as `Authorization: Bearer`.", {"WWW-Authenticate": "Bearer"})


TheClient = Annotated[ApiClient, Depends(_caller)]


def _course(
    caller: TheClient, course: Annotated[int, Path(ge=0, lt=2**63, description="An `id` from /courses.")]
) -> StoredCourse:
    with caller.store.read() as db:
        found = all_courses(db, courses.c.id == course)
    if found and caller.grant.covers(found[0].id):
        return found[0]
    if caller.grant.courses is None:
        raise HTTPException(404, "No course has this id.")
    raise HTTPException(403, "This token does not cover such a course.")


TheCourse = Annotated[StoredCourse, Depends(_course)]
