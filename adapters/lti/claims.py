"""Parses a verified launch: who comes, to which course, and in which role."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from lector.adapters.lti.platform import Platform, origin
from lector.adapters.lti.roles import read_roles
from lector.adapters.xapi.agents import InvalidAgent
from lector.adapters.xapi.validation import at, label
from lector.scoring.errors import LectorError
from lector.scoring.reading.events import SECOND

LTI_VERSION = "1.3.0"
CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
_ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"

CUSTOM_PARAMETERS = {
    "groups": "$Moodle.Person.userGroupIds",
    "course_start": "$CourseSection.timeFrame.begin",
    "course_end": "$CourseSection.timeFrame.end",
    "history": "$Context.id.history",
}
"""What the tool asks a platform to fill in at each launch."""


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
    activity_title: str = ""
    deep_link: DeepLinkRequest | None = None
    user_id: str = ""
    """The claim `sub`, which is needed where `learner` is made from the user name."""
    origin: str = ""
    """The site whose page the user came from, and which may therefore frame the course's pages."""


def read_launch(claims: Mapping[str, Any], platform: Platform) -> Launch:
    """Parse a verified launch's claims. Raises LaunchRefused."""
    if claims.get(f"{CLAIM}version") != LTI_VERSION:
        raise LaunchRefused(f"the launch is not of LTI {LTI_VERSION}")
    roles = read_roles(claims.get(f"{CLAIM}roles"))
    if not (roles.teacher or roles.student):
        raise LaunchRefused("the launch is neither an instructor's nor a learner's in this course")
    deep_link = _deep_link_request(claims)
    if deep_link and not roles.teacher:
        raise LaunchRefused("only an instructor may select content")
    username = _text(claims, "ext", "user_username")
    try:
        learner = platform.learner(label(claims.get("sub")), username, label(claims.get("email")))
    except InvalidAgent:
        raise LaunchRefused(
            f"the launch has no usable {platform.learner_name}; "
            "check lti.learner and the tool's privacy settings"
        ) from None
    return_url = deep_link.return_url if deep_link else _text(claims, "launch_presentation", "return_url")
    return Launch(
        nonce=label(claims.get("nonce")),
        learner=learner,
        course=_course(claims, platform),
        teacher=roles.teacher,
        locale=_text(claims, "launch_presentation", "locale"),
        name=label(claims.get("name")),
        username=username,
        user_id=label(claims.get("sub")),
        group_ids=_listed(claims, "groups"),
        administrator=roles.administrator,
        deck_link=_text(claims, "custom", "deck"),
        activity_title=_text(claims, "resource_link", "title"),
        deep_link=deep_link,
        origin=origin(return_url) or platform.origin,
    )


def _course(claims: Mapping[str, Any], platform: Platform) -> LaunchedCourse:
    if not (context := _text(claims, "context", "id")):
        raise LaunchRefused("the launch names no course")
    deployment = _text(claims, "deployment_id")
    # Canvas ends a very long history with this word.
    history = [
        one for one in _listed(claims, "history") or () if one != "truncated" and platform.fills_history
    ]
    return LaunchedCourse(
        id=platform.course_id(deployment, context),
        context=context,
        platform=platform.number,
        deployment=deployment,
        title=_text(claims, "context", "title"),
        label=_text(claims, "context", "label"),
        start_us=_moment(claims, "course_start"),
        end_us=_moment(claims, "course_end"),
        copied_from=tuple(platform.course_id(deployment, one) for one in history),
        roster_url=label(at(claims.get(_ROSTER), "context_memberships_url")),
    )


def _deep_link_request(claims: Mapping[str, Any]) -> DeepLinkRequest | None:
    if (kind := _text(claims, "message_type")) == "LtiResourceLinkRequest":
        return None
    if kind != "LtiDeepLinkingRequest":
        raise LaunchRefused("the launch is neither a resource link request nor a deep linking request")
    asked = claims.get(f"{DEEP_LINKING}deep_linking_settings")
    if not origin(return_url := label(at(asked, "deep_link_return_url"))):
        raise LaunchRefused("the deep linking request has no address to return to")
    if not isinstance(types := at(asked, "accept_types"), list) or "ltiResourceLink" not in types:
        raise LaunchRefused("the platform accepts no link to an activity in this place")
    data = at(asked, "data")
    return DeepLinkRequest(
        return_url, at(asked, "accept_multiple") is True, data if isinstance(data, str) else None
    )


def _text(claims: Mapping[str, Any], claim: str, *keys: str) -> str:
    return label(at(claims.get(CLAIM + claim), *keys))


def _listed(claims: Mapping[str, Any], parameter: str) -> tuple[str, ...] | None:
    """Split a custom parameter at its commas. A platform returns a variable that it lacks as its own text."""
    text = at(claims.get(f"{CLAIM}custom"), parameter)
    if text is None or label(text).startswith("$"):
        return None
    return tuple(filter(None, map(str.strip, label(text).split(","))))


def _moment(claims: Mapping[str, Any], parameter: str) -> int | None:
    try:
        moment = datetime.fromisoformat(_text(claims, "custom", parameter))
    except ValueError:
        return None
    return int(moment.timestamp()) * SECOND if moment.tzinfo else None
