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
class LaunchedCourse:
    """The course of a launch. `id` is our IRI for it, and `context` is the platform's own id."""

    id: str
    context: str
    platform: int = 0
    """The store's number for the registration, or 0 for the platform in the settings."""
    deployment: str = ""
    title: str = ""
    label: str = ""
    start_us: int | None = None
    end_us: int | None = None
    copied_from: tuple[str, ...] = ()
    """Our IRIs of the courses that it is a copy of, the nearest first."""
    roster_url: str = ""


@dataclass(frozen=True, slots=True)
class DeepLinkRequest:
    """A teacher wants to select content. The response is posted to `return_url`, and echoes `data`."""

    return_url: str
    accept_multiple: bool
    data: str | None = None


@dataclass(frozen=True, slots=True)
class Launch:
    """A verified launch. `nonce` admits its first user only."""

    nonce: str
    learner: str
    course: LaunchedCourse
    teacher: bool
    locale: str
    name: str = ""
    username: str = ""
    group_ids: tuple[str, ...] | None = None
    """None where the platform does not give them."""
    administrator: bool = False
    """They administer the platform."""
    deck_link: str = ""
    """The activity's custom parameter `deck`, which only its signature makes trustworthy."""
    deep_link: DeepLinkRequest | None = None
    user_id: str = ""
    """The claim `sub`, which is needed where `learner` is made from the user name."""


def read_launch(claims: Mapping[str, Any], settings: LtiSettings) -> Launch:
    """Parse a verified launch's claims. Raises LaunchRefused."""
    if not (context := label(at(claims, f"{_CLAIM}context", "id"))):
        raise LaunchRefused("the launch names no course")
    listed = claims[f"{_CLAIM}roles"]
    roles = set(map(label, listed)) if isinstance(listed, list) else set()
    if roles.isdisjoint(_TEACHERS | _STUDENTS):
        raise LaunchRefused("the launch is neither an instructor's nor a learner's in this course")
    locale = label(at(claims, f"{_CLAIM}launch_presentation", "locale"))
    course = LaunchedCourse(f"{settings.issuer}/course/view.php?id={context}", context)
    return Launch(claims["nonce"], _learner(claims, settings), course, bool(roles & _TEACHERS), locale)


def _learner(claims: Mapping[str, Any], settings: LtiSettings) -> str:
    place = {"id": ("sub",), "username": (f"{_CLAIM}ext", "user_username"), "email": ("email",)}
    name = label(at(claims, *place[settings.learner]))
    try:
        return agents.mbox(name) if settings.learner == "email" else agents.account(settings.issuer, name)
    except agents.InvalidAgent:
        raise LaunchRefused(
            f"the launch has no usable {settings.learner}; check lti.learner and the tool's privacy settings"
        ) from None
