"""Parses a verified launch: who comes, to which course, and in which role."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lector.adapters.lti.settings import LtiSettings
from lector.adapters.xapi import agents
from lector.adapters.xapi.validation import at, label
from lector.scoring.errors import LectorError

_CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
_IN_COURSE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
# Roles in the course alone: an instructor of the institution may be a student here.
_TEACHERS = {"Instructor", f"{_IN_COURSE}#Instructor", f"{_IN_COURSE}/Instructor#TeachingAssistant"}
_STUDENTS = {"Learner", f"{_IN_COURSE}#Learner"}


class LaunchRefused(LectorError):
    """A launch is not accepted. The message is for the administrator, and quotes no token or identity."""


@dataclass(frozen=True, slots=True)
class Launch:
    """A verified launch. `context` is the platform's id of the course. `nonce` admits its first user only."""

    nonce: str
    learner: str
    context: str
    teacher: bool
    locale: str


def read_launch(claims: Mapping[str, Any], settings: LtiSettings) -> Launch:
    """Parse a verified launch's claims. Raises LaunchRefused."""
    if not (context := label(at(claims, f"{_CLAIM}context", "id"))):
        raise LaunchRefused("the launch names no course")
    listed = claims[f"{_CLAIM}roles"]
    roles = set(map(label, listed)) if isinstance(listed, list) else set()
    if roles.isdisjoint(_TEACHERS | _STUDENTS):
        raise LaunchRefused("the launch is neither an instructor's nor a learner's in this course")
    locale = label(at(claims, f"{_CLAIM}launch_presentation", "locale"))
    return Launch(claims["nonce"], _learner(claims, settings), context, bool(roles & _TEACHERS), locale)


def _learner(claims: Mapping[str, Any], settings: LtiSettings) -> str:
    place = {"id": ("sub",), "username": (f"{_CLAIM}ext", "user_username"), "email": ("email",)}
    name = label(at(claims, *place[settings.learner]))
    try:
        return agents.mbox(name) if settings.learner == "email" else agents.account(settings.issuer, name)
    except agents.InvalidAgent:
        raise LaunchRefused(
            f"the launch has no usable {settings.learner}; check lti.learner and the tool's privacy settings"
        ) from None
