"""Checks a request's bearer token, and that the token covers the course."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from lector.connector.access.api_tokens import Grant, grant_of
from lector.connector.config.settings import Settings
from lector.connector.store.database import Store
from lector.connector.store.queries.courses import StoredCourse, course_by_number

_BEARER = HTTPBearer(auto_error=False, description="A token from `lector token create`.")


@dataclass(frozen=True, slots=True)
class ApiClient:
    store: Store
    settings: Settings
    grant: Grant


def _client(
    request: Request, credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
) -> ApiClient:
    state = request.app.state
    if credentials:
        with state.store.read() as db:
            if grant := grant_of(db, credentials.credentials):
                return ApiClient(state.store, state.settings, grant)
    raise HTTPException(401, "Send a valid token as `Authorization: Bearer`.", {"WWW-Authenticate": "Bearer"})


TheClient = Annotated[ApiClient, Depends(_client)]


def _course(
    client: TheClient, course: Annotated[int, Path(ge=0, lt=2**63, description="An `id` from /courses.")]
) -> StoredCourse:
    with client.store.read() as db:
        found = course_by_number(db, course)
    if found and client.grant.covers(found.id):
        return found
    if client.grant.courses is None:
        raise HTTPException(404, "No course has this id.")
    raise HTTPException(403, "This token does not cover such a course.")


TheCourse = Annotated[StoredCourse, Depends(_course)]
