"""Registers the tool on a platform, by LTI Dynamic Registration."""

from typing import Any, NamedTuple

from lector.adapters.lti.claims import CUSTOM_PARAMETERS
from lector.adapters.lti.client import ROSTER_SCOPE
from lector.adapters.lti.fetch import PlatformError, fetch_json
from lector.adapters.lti.platform import Platform, origin
from lector.adapters.xapi import agents
from lector.adapters.xapi.validation import at, label

_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_PLATFORM = "https://purl.imsglobal.org/spec/lti-platform-configuration"
_MOODLE_CONFIGURATION = "/mod/lti/openid-configuration.php"
_PLACEMENTS = {
    "LtiResourceLinkRequest": ("course_navigation",),
    "LtiDeepLinkingRequest": ("link_selection", "module_menu_modal", "ContentArea"),
}
_CANVAS_PARAMETERS = {"course_start": "$Canvas.course.startAt", "course_end": "$Canvas.course.endAt"}


class Configuration(NamedTuple):
    """What a platform says of itself. `platform` has no client id, deployment or number yet."""

    platform: Platform
    registration_url: str
    product: str
    placements: frozenset[tuple[str, str]]
    """The (message type, placement) pairs that it offers."""


def fetch_configuration(url: str, token: str) -> Configuration:
    """Fetch a platform's OpenID configuration. Raises PlatformError."""
    body = fetch_json("the platform's configuration", "GET", url, token=token).body
    issuer = _address(body, "issuer")
    if not _is_plain(issuer):
        raise PlatformError("the platform's issuer is not a plain address")
    platform = Platform(
        issuer=issuer,
        client_id="",
        deployment_ids=(),
        keyset_url=_address(body, "jwks_uri"),
        authentication_url=_address(body, "authorization_endpoint"),
        token_url=_address(body, "token_endpoint"),
        origin=origin(url),
        # The exact address, since a file that a user uploads is served from the same origin.
        is_moodle=url == issuer.rstrip("/") + _MOODLE_CONFIGURATION,
        number=-1,
    )
    placements = frozenset(
        (label(at(message, "type")), label(placement))
        for message in _list(at(body, _PLATFORM, "messages_supported"))
        for placement in _list(at(message, "placements"))
    )
    product = label(at(body, _PLATFORM, "product_family_code"))
    return Configuration(platform, _address(body, "registration_endpoint"), product, placements)


def register_tool(
    configuration: Configuration, token: str, tool_url: str, *, with_email: bool
) -> tuple[str, tuple[str, ...]]:
    """Register the tool, and return the client id and any deployment id. Raises PlatformError."""
    request = _request(configuration, tool_url, with_email)
    body = fetch_json(
        "a registration", "POST", configuration.registration_url, token=token, json=request
    ).body
    client_id, deployment = label(body.get("client_id")), label(at(body, _TOOL, "deployment_id"))
    if not client_id or not (client_id + deployment).isprintable() or len(client_id + deployment) > 255:
        raise PlatformError("the platform's reply has no usable client id")
    return client_id, (deployment,) if deployment else ()


def _request(configuration: Configuration, tool_url: str, with_email: bool) -> dict[str, Any]:
    launch_url = f"{tool_url}/lti/launch"
    tool = {
        "domain": tool_url.partition("://")[2],
        "target_link_uri": launch_url,
        "description": "Opens slides in a reader, and shows reading time per topic.",
        "claims": ["iss", "sub", "name", "given_name", "family_name", *(["email"] if with_email else [])],
        "custom_parameters": CUSTOM_PARAMETERS,
        "messages": [
            {
                "type": kind,
                "target_link_uri": launch_url,
                "label": "Lector",
                "placements": [place for place in wanted if (kind, place) in configuration.placements],
            }
            for kind, wanted in _PLACEMENTS.items()
        ],
    }
    if configuration.product == "canvas":
        tool["custom_parameters"] = CUSTOM_PARAMETERS | _CANVAS_PARAMETERS
        tool["https://canvas.instructure.com/lti/privacy_level"] = "name_only"
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "initiate_login_uri": f"{tool_url}/lti/login",
        "redirect_uris": [launch_url],
        "client_name": "Lector",
        "jwks_uri": f"{tool_url}/lti/keys",
        "token_endpoint_auth_method": "private_key_jwt",
        "scope": ROSTER_SCOPE,
        _TOOL: tool,
    }


def _address(body: dict[str, Any], name: str) -> str:
    if not origin(url := label(body.get(name))) or not url.isprintable() or len(url) > 4000:
        raise PlatformError(f"the platform's configuration has no usable {name}")
    return url


def _is_plain(issuer: str) -> bool:
    """Whether the ids of courses and learners can start with this issuer."""
    try:
        return len(agents.site(issuer)) <= 255 and set(issuer).isdisjoint("?#")
    except agents.InvalidAgent:
        return False


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
