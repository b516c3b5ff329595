"""Handles the login and the launch, with PyLTI1p3.

The nonce is the state with our signature and the time, so a login that is never finished stores nothing.
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Never

from itsdangerous import BadData, URLSafeTimedSerializer
from pylti1p3.cookie import CookieService
from pylti1p3.exception import LtiException, OIDCException
from pylti1p3.message_launch import MessageLaunch
from pylti1p3.oidc_login import OIDCLogin
from pylti1p3.request import Request
from pylti1p3.session import SessionService
from pylti1p3.tool_config.dict import ToolConfDict

from lector.adapters.lti.claims import Launch, LaunchRefused, read_launch
from lector.adapters.lti.keys import PlatformKeys
from lector.adapters.lti.settings import LtiSettings

LOGIN_LASTS_S = 600


@dataclass(frozen=True, slots=True)
class Login:
    """A started login. Send the browser to `url`, with a cookie whose name and value are both `state`."""

    url: str
    state: str


class Platform:
    """Verifies one platform's logins and launches, from any thread. Both steps raise LaunchRefused."""

    def __init__(self, settings: LtiSettings) -> None:
        self._settings = settings
        self._keys = PlatformKeys(settings.keys_at)
        registration: Any = {
            "client_id": settings.client_id,
            "deployment_ids": [settings.deployment_id],
            "auth_login_url": settings.login_at,
            "auth_token_url": "",
            "key_set_url": settings.keys_at,
        }
        self._registry = ToolConfDict({settings.issuer: registration, f"{settings.issuer}/": registration})

    def login(self, fields: Mapping[str, str], launch_url: str, secret: str) -> Login:
        if fields.get("iss", "").rstrip("/") != self._settings.issuer:
            raise LaunchRefused("the login comes from another platform than lti.platform_id")
        request = _LtiRequest(fields, {}, secret)
        try:
            login = _OidcLogin(request, self._registry, session_service=request, cookie_service=request)
            url = login.redirect_url(launch_url)
        except OIDCException as error:
            raise LaunchRefused(f"the login is incomplete: {error}") from None
        return Login(url, request.state)

    def launch(self, fields: Mapping[str, str], cookies: Mapping[str, str], secret: str) -> Launch:
        """Verify a launch. May block. The caller must make sure that its nonce is used only once."""
        request = _LtiRequest(fields, cookies, secret)
        message = _MessageLaunch(request, self._registry, session_service=request, cookie_service=request)
        message.keys = self._keys
        # A platform's clock that is a second ahead of ours would fail the check of `iat`.
        message.set_jwt_verify_options({"verify_aud": False, "verify_iat": False, "require": ["exp"]})
        try:
            claims = message.validate().get_launch_data()
        except Exception as error:  # The library trips over claims of a wrong type in many ways.
            raise _refusal(error) from None
        if not message.is_resource_launch():
            raise LaunchRefused("only a plain launch is served; turn off deep linking for this tool")
        if claims.get("azp", self._settings.client_id) != self._settings.client_id:
            raise LaunchRefused("the launch is for another client than lti.client_id")
        return read_launch(claims, self._settings)


def _refusal(error: Exception) -> LaunchRefused:
    if isinstance(error, LaunchRefused):
        return error
    known = isinstance(error, LtiException)
    return LaunchRefused(str(error)[:200] if known else "the token is malformed, or from another platform")


class _LtiRequest(Request, CookieService, SessionService):
    """One request, in the three shapes in which the library wants it."""

    def __init__(self, fields: Mapping[str, str], cookies: Mapping[str, str], secret: str) -> None:
        self._fields, self._cookies = fields, cookies
        self.signer = URLSafeTimedSerializer(secret, salt="nonce")
        self.state = ""

    def get_param(self, key: str) -> str:
        return self._fields.get(key, "")

    def is_secure(self) -> bool:
        return True

    def get_cookie(self, name: str) -> str | None:
        return self._cookies.get(name)

    def set_cookie(self, name: str, value: str | int, exp: int | None = None) -> None:
        self.state = name

    def check_nonce(self, nonce: str) -> bool:
        try:
            return bool(self.signer.loads(nonce, max_age=LOGIN_LASTS_S) == self.get_param("state"))
        except BadData:
            return False

    def _set_value(self, key: str, value: object) -> None:
        """Store nothing: the library would remember a launch in order to accept it again."""

    def _get_value(self, key: str) -> None:
        return None


class _OidcLogin(OIDCLogin[_LtiRequest, ToolConfDict, _LtiRequest, _LtiRequest, str]):
    def redirect_url(self, launch_url: str) -> str:
        return self._prepare_redirect_url(launch_url)

    def get_redirect(self, url: str) -> Never:
        raise NotImplementedError("the web layer makes the response, from `redirect_url`")

    def _get_uuid(self) -> str:
        return secrets.token_hex(16)

    def _generate_nonce(self) -> str:
        return self._request.signer.dumps(self._request.state)


class _MessageLaunch(MessageLaunch[_LtiRequest, ToolConfDict, _LtiRequest, _LtiRequest]):
    keys: PlatformKeys

    def _get_request_param(self, key: str) -> str:
        return self._request.get_param(key)

    def fetch_public_key(self, key_set_url: str) -> Any:
        """Return our cached keys, since the library's own fetch has no time limit."""
        return {"keys": self.keys.including(self._jwt["header"].get("kid"))}
