"""Starts a login, and verifies the launch that answers it.

The state names the platform. The nonce is the state with our signature and the time, so a login that is never
finished stores nothing.
"""

import re
import secrets
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import httpx
import msgspec
from itsdangerous import BadData, URLSafeTimedSerializer
from jwcrypto.common import JWException
from jwcrypto.jwk import JWK
from jwcrypto.jwt import JWT, JWTExpired, JWTNotYetValid

from lector.adapters.lti.claims import CLAIM, Launch, LaunchRefused, read_launch
from lector.adapters.lti.fetch import PlatformError
from lector.adapters.lti.keys import PlatformKeys
from lector.adapters.lti.platform import Platform
from lector.adapters.xapi.validation import label

LOGIN_LASTS_S = 600
LEEWAY_S = 120
_ALGORITHMS = ["RS256", "RS384", "RS512"]
_STATE = re.compile("state-([0-9]{1,9})-[0-9a-f]{32}")


class Login(NamedTuple):
    """A started login. Send the browser to `url`, with a cookie whose name and value are both `state`."""

    url: str
    state: str


def platform_of_login(platforms: Iterable[Platform], fields: Mapping[str, str]) -> Platform:
    """Find the platform that a login says it comes from. Raises LaunchRefused."""
    found = [one for one in platforms if one.has_issuer(fields.get("iss", ""))]
    if client_id := fields.get("client_id"):
        found = [one for one in found if one.client_id == client_id][:1]
    if not found:
        raise LaunchRefused("the login comes from a platform or client that is not registered; see /lti")
    if len(found) > 1:
        raise LaunchRefused("the login has no client_id, and its issuer is registered several times")
    return found[0]


def start_login(platform: Platform, fields: Mapping[str, str], launch_url: str, secret: str) -> Login:
    if not fields.get("login_hint"):
        raise LaunchRefused("the login has no login_hint")
    state = f"state-{platform.number}-{secrets.token_hex(16)}"
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": launch_url,
        "state": state,
        "nonce": _signer(secret).dumps(state),
        **{name: fields[name] for name in ("login_hint", "lti_message_hint") if name in fields},
    }
    return Login(str(httpx.URL(platform.authentication_url).copy_merge_params(query)), state)


def platform_of_launch(platforms: Iterable[Platform], state: str) -> Platform:
    """Find the platform to which the login with this state was sent. Raises LaunchRefused."""
    named = _STATE.fullmatch(state)
    for platform in platforms:
        if named and platform.number == int(named[1]):
            return platform
    raise LaunchRefused("the launch answers no login of a registered platform")


def verify_launch(platform: Platform, keys: PlatformKeys, id_token: str, state: str, secret: str) -> Launch:
    """Verify a launch. May block. Raises LaunchRefused.

    The caller must make sure that the state is this browser's, and that the nonce is used only once.
    """
    claims = _verified_claims(keys, id_token)
    if not platform.has_issuer(label(claims.get("iss"))):
        raise LaunchRefused("the launch comes from another platform than its login")
    audiences = audience if isinstance(audience := claims.get("aud"), list) else [audience]
    party = claims.get("azp", audiences[0] if len(audiences) == 1 else None)
    if platform.client_id not in audiences or party != platform.client_id:
        raise LaunchRefused("the launch is for another client; see its aud and azp")
    deployment = label(claims.get(f"{CLAIM}deployment_id"))
    if not deployment or (platform.deployment_ids and deployment not in platform.deployment_ids):
        raise LaunchRefused("the launch comes from a deployment that is not registered")
    if _state_of(label(claims.get("nonce")), secret) != state:
        raise LaunchRefused(f"the launch answers no login of the last {LOGIN_LASTS_S // 60} minutes")
    return read_launch(claims, platform)


def _verified_claims(keys: PlatformKeys, id_token: str) -> dict[str, Any]:
    token = JWT(algs=_ALGORITHMS, expected_type="JWS")
    token.leeway = LEEWAY_S
    try:
        token.deserialize(id_token)
        if not (key := keys.find(token.token.jose_header.get("kid"))):
            raise LaunchRefused("the launch is signed with a key that its platform does not publish")
        token.validate(JWK(**key))
        claims = msgspec.json.decode(token.claims, type=dict[str, Any])
    except PlatformError as error:
        raise LaunchRefused(str(error)) from None
    except (JWTExpired, JWTNotYetValid):
        raise LaunchRefused(f"the launch is old, or the clocks differ by over {LEEWAY_S} seconds") from None
    except (JWException, ValueError, TypeError, AttributeError, RecursionError):
        raise LaunchRefused("the token is malformed, or its signature is not the platform's") from None
    if not isinstance(claims.get("exp"), int | float):
        raise LaunchRefused("the token never expires")
    return claims


def _signer(secret: str) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(secret, salt="nonce")


def _state_of(nonce: str, secret: str) -> object:
    try:
        return _signer(secret).loads(nonce, max_age=LOGIN_LASTS_S)
    except BadData:
        return None
