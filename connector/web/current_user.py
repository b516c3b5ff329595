"""Every page of a course begins here: the session decides the course, the role and the learner."""

import secrets
import time
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from lector.connector.access.signed_tokens import Link, Session, sign, verified
from lector.connector.access.signing_keys import signing_secret
from lector.connector.analytics.freshness import Freshness, MaterialsCheck, freshness, materials_check
from lector.connector.store import surrogate_ids
from lector.connector.store.queries.courses import StoredCourse, all_courses
from lector.connector.store.schema.courses import courses
from lector.connector.web.context import AppContext, PageError, TheApp
from lector.connector.web.i18n import Translator, translator_for
from lector.connector.web.rendering import render

COOKIE = "lector"


@dataclass(frozen=True, slots=True)
class CurrentUser:
    """`learner` is a student's identifier, and empty for a teacher."""

    request: Request
    portal: AppContext
    secret: str
    session: Session
    course: StoredCourse
    learner: str
    words: Translator

    @property
    def teaches(self) -> bool:
        return self.session.role == "teacher"

    def freshness(self) -> Freshness:
        with self.portal.store.read() as db:
            return freshness(db, self.course)

    def materials_check(self) -> MaterialsCheck:
        with self.portal.store.read() as db:
            return materials_check(db, self.course)

    def page(self, template: str, status: int = 200, **values: object) -> HTMLResponse:
        return render(
            self.request, self.words, template, status, visitor=self, home=self.session.home, **values
        )


def admit(portal: AppContext, granted: Link, language: str = "") -> Response:
    """Starts a session, which ends with the browser and never outlasts what granted it."""
    expires_s = min(granted.expires_s, int(time.time() + portal.settings.web.session_hours * 3600))
    session = Session(
        granted.course, granted.learner, expires_s, granted.role, language, secrets.token_hex(16)
    )
    response = RedirectResponse(session.home, 303)
    portal.set_cookie(response, COOKIE, sign(signing_secret(portal.store), session), session.home, None)
    return response


def _visitor(request: Request, portal: TheApp) -> CurrentUser:
    if not (token := request.cookies.get(COOKIE)):
        raise PageError(401, "no_session")
    secret = signing_secret(portal.store)
    if not (session := verified(secret, Session, token)):
        raise PageError(401, "session_over")
    if not request.url.path.startswith(session.home):
        raise PageError(403, "not_yours")
    portal.pace(portal.settings.web.requests_per_minute, "visitor", session.learner or session.form_token)
    with portal.store.read() as db:
        found = all_courses(db, courses.c.id == session.course)
        learner = surrogate_ids.learner_keys(db, [session.learner]).get(session.learner, "")
    if not found or (session.role == "student" and not learner):
        raise PageError(401, "session_over")
    return CurrentUser(
        request, portal, secret, session, found[0], learner, translator_for(request, session.language)
    )


TheUser = Annotated[CurrentUser, Depends(_visitor)]


def _submitter(visitor: TheUser, form_token: Annotated[str, Form()] = "") -> CurrentUser:
    if not secrets.compare_digest(form_token.encode(errors="replace"), visitor.session.form_token.encode()):
        raise PageError(403, "old_form")
    return visitor


TheFormUser = Annotated[CurrentUser, Depends(_submitter)]
"""A visitor whose form came from one of our own pages."""
