"""Finds the user of a request. The session decides the course, the role and the learner."""

import secrets
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Form, Request
from fastapi.responses import HTMLResponse

from lector.connector.access.sessions import User, check_session, course_and_learner
from lector.connector.analytics.freshness import Freshness, MaterialsCheck, freshness, materials_check
from lector.connector.web.context import AppContext, PageError, TheApp
from lector.connector.web.i18n import Translator, translator_for
from lector.connector.web.rendering import render

COOKIE = "lector"


@dataclass(frozen=True, slots=True)
class CurrentUser(User):
    """The signed-in user of one request, with what it takes to render a page for them."""

    request: Request
    context: AppContext
    translator: Translator

    def freshness(self) -> Freshness:
        with self.store.read() as db:
            return freshness(db, self.course)

    def materials_check(self) -> MaterialsCheck:
        with self.store.read() as db:
            return materials_check(db, self.course)

    def page(self, template: str, status: int = 200, **values: object) -> HTMLResponse:
        values |= {"user": self, "home": self.session.home}
        return render(self.request, self.translator, template, status, **values)


def _current_user(request: Request, context: TheApp) -> CurrentUser:
    if not (token := request.cookies.get(COOKIE)):
        raise PageError(401, "no_session")
    session = check_session(context.store, token)
    if not request.url.path.startswith(session.home):
        raise PageError(403, "not_yours")
    store, settings = context.store, context.settings
    context.limit_rate(settings.web.requests_per_minute, "user", session.learner or session.form_token)
    course, learner = course_and_learner(store, session)
    translator = translator_for(request, session.language)
    return CurrentUser(store, settings, session, course, learner, request, context, translator)


TheUser = Annotated[CurrentUser, Depends(_current_user)]


def _form_user(user: TheUser, form_token: Annotated[str, Form()] = "") -> CurrentUser:
    if not secrets.compare_digest(form_token.encode(errors="replace"), user.session.form_token.encode()):
        raise PageError(403, "old_form")
    return user


TheFormUser = Annotated[CurrentUser, Depends(_form_user)]
"""A user whose form came from one of our own pages."""
