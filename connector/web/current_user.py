"""Finds the user of a request. The session decides the course, the role and the learner."""

import re
import secrets
from dataclasses import dataclass, fields, replace
from typing import Annotated

from fastapi import Depends, Form, Request
from fastapi.responses import HTMLResponse

from lector.connector.access.administrators import administers
from lector.connector.access.confirmation import await_confirmation
from lector.connector.access.sessions import User, user_of
from lector.connector.access.sign_ins import check_session, roles_in_browser
from lector.connector.access.signed_tokens import Session
from lector.connector.access.tickets import holder_of
from lector.connector.analytics.freshness import Freshness, MaterialsCheck, freshness, materials_check
from lector.connector.analytics.scope import Scope, scope_of
from lector.connector.pipeline.topic_choices import OutlineStatus, outline_status
from lector.connector.store.activity_setting import why_off
from lector.connector.store.database import Connection
from lector.connector.web.context import AppContext, PageError, TheApp
from lector.connector.web.i18n import Translator, translator_for
from lector.connector.web.rendering import render

COOKIE = "lector"
BROWSER_COOKIE = "lector-browser"
UNPARTITIONED_COOKIE = "lector-browser-shared"
"""Holds the browser's id too. Where third-party cookies are allowed, frames and windows share it."""
_SLIDE_REQUESTS = 5


@dataclass(frozen=True, slots=True)
class CurrentUser(User):
    """The signed-in user of one request, with what it takes to render a page for them."""

    request: Request
    context: AppContext
    translator: Translator

    def scope(self, db: Connection, week: int = 0, group: str = "") -> Scope:
        """Select among the students whom this user may see. Every figure of a class starts here."""
        figures = self.context.figures.of(db, self.course)
        return scope_of(db, self.course, self.own_groups, week, group, figures)

    def freshness(self) -> Freshness:
        with self.store.read() as db:
            found = freshness(db, self.course)
        # These two come from the reading of the whole class.
        return replace(found, last_reading=None, unmatched_s=0) if self.own_groups else found

    def materials_check(self) -> MaterialsCheck:
        with self.store.read() as db:
            return materials_check(db, self.course)

    def outline_status(self) -> OutlineStatus | None:
        """Say what a change of the outline still waits for. Only those who can edit hear of the past."""
        with self.store.read() as db:
            status = outline_status(db, self.course.number)
        return None if self.non_editing and status == "past_differs" else status

    def keeps_activity(self) -> bool:
        with self.store.read() as db:
            return not why_off(db)

    def holder(self) -> str:
        return holder_of(self)

    def administers(self) -> bool:
        return administers(self)

    def page(self, template: str, status: int = 200, **values: object) -> HTMLResponse:
        values |= {"user": self, "home": self.session.home}
        return render(self.request, self.translator, template, status, **values)


def browsers_of(request: Request) -> list[str]:
    """Return the ids that earlier sign-ins gave to this browser."""
    sent = (request.cookies.get(name, "") for name in (BROWSER_COOKIE, UNPARTITIONED_COOKIE))
    return [browser for browser in sent if re.fullmatch("[0-9a-f]{32}", browser)]


def current_session(request: Request, context: TheApp) -> Session:
    """Return the session for the requested address, in whichever role."""
    return _session(request, context, for_slides=False)


def signed_in_user(request: Request, context: AppContext, *, for_slides: bool = False) -> User:
    """Check a request's session. Slides have an allowance of their own, since thumbnails are many."""
    with context.store.sharing_reads():
        session = _session(request, context, for_slides)
        await_confirmation(context.store, context.settings, session.course)
        return user_of(context.store, context.settings, session)


def _session(request: Request, context: AppContext, for_slides: bool) -> Session:
    browser = next(iter(browsers_of(request)), "")
    if not (token := request.cookies.get(COOKIE)):
        roles = roles_in_browser(context.store, browser)
        if roles == {"student"} and request.url.path.startswith("/teacher/"):
            raise PageError(403, "teachers_only")
        raise PageError(401, "no_session")
    session = check_session(context.store, token, browser)
    if not request.url.path.startswith(session.home):
        raise PageError(403, "not_yours")
    per_minute = context.settings.web.requests_per_minute * (_SLIDE_REQUESTS if for_slides else 1)
    context.limit_rate(per_minute, "slides" if for_slides else "user", session.learner or session.form_token)
    return session


def _current_user(request: Request, context: TheApp) -> CurrentUser:
    user = signed_in_user(request, context)
    known = {field.name: getattr(user, field.name) for field in fields(user)}
    translator = translator_for(request, user.session.language)
    return CurrentUser(**known, request=request, context=context, translator=translator)


TheUser = Annotated[CurrentUser, Depends(_current_user)]


def check_form_token(user: User, form_token: str) -> None:
    """Refuse a request that did not come from one of our own pages."""
    sent = form_token.encode(errors="replace")
    if not any(secrets.compare_digest(sent, token.encode()) for token in user.form_tokens):
        raise PageError(403, "old_form")


def _form_user(user: TheUser, form_token: Annotated[str, Form()] = "") -> CurrentUser:
    check_form_token(user, form_token)
    return user


TheFormUser = Annotated[CurrentUser, Depends(_form_user)]
"""A user whose form came from one of our own pages."""


def require_editor(user: TheUser) -> None:
    """Refuse a request to change the course, unless it is an editing teacher's."""
    if user.non_editing or not user.teaches:
        raise PageError(403, "non_editing")
