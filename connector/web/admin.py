"""Serves the administrator's page across courses."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from lector.connector.access.administrators import administered_site, start_from_course
from lector.connector.access.framing import origins_of_course
from lector.connector.access.signed_tokens import Session
from lector.connector.admin.overview import overview_of
from lector.connector.store.queries.course_health import readerships
from lector.connector.web.context import TheApp
from lector.connector.web.current_user import TheFormUser, browsers_of, current_session
from lector.connector.web.i18n import translator_for
from lector.connector.web.middleware import allow_frame_in
from lector.connector.web.rendering import PageSlice, render
from lector.connector.web.sign_in import sign_in

_ROWS, _LONGEST_SEARCH = 25, 300

_TheSession = Annotated[Session, Depends(current_session)]

router = APIRouter()


@router.post("/teacher/{course:int}/admin")
def enter_from_course(user: TheFormUser) -> Response:
    return sign_in(user.request, user.context, start_from_course(user, browsers_of(user.request)))


@router.post("/admin/signed-in", status_code=204)
def signed_in(context: TheApp, session: _TheSession) -> None:
    """Tell the page, when it comes back into view, whether its sign-in still lasts."""
    administered_site(context.store, session)


@router.get("/admin/")
def overview(
    request: Request,
    context: TheApp,
    session: _TheSession,
    search: Annotated[str, Query(max_length=_LONGEST_SEARCH)] = "",
    state: str = "",
    rows: int = 1,
) -> Response:
    allow_frame_in(request, origins_of_course(context.store, session.course))
    site = administered_site(context.store, session)
    with context.store.read() as db:
        found = overview_of(db, context.settings, site)
        courses = PageSlice(found.find(search, state), rows, _ROWS)
        readers = readerships(db, [one.course.number for one in courses])
    return render(
        request,
        translator_for(request, session.language),
        "admin.html",
        session=session,
        site=site,
        database=context.store.engine.dialect.name,
        zone=context.settings.time_zone,
        overview=found,
        courses=courses,
        readers=readers,
        search=search,
        longest=_LONGEST_SEARCH,
        state=state,
    )
