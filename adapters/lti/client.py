"""Speaks to a platform in the tool's name: fetches rosters, and answers deep linking requests."""

import html
import secrets
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from lector.adapters.lti.claims import CLAIM, DEEP_LINKING, LTI_VERSION, DeepLinkRequest
from lector.adapters.lti.fetch import PlatformError, fetch_json
from lector.adapters.lti.keys import signed
from lector.adapters.lti.platform import Platform, origin
from lector.adapters.lti.roles import read_roles
from lector.adapters.materials.base import Enrolment
from lector.adapters.xapi.agents import InvalidAgent
from lector.adapters.xapi.validation import at, label

ROSTER_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
_ROSTER_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
MOST_PAGES, MOST_MEMBERS = 2000, 100_000
# Moodle sends a whole roster as one page.
_PAGE_BYTES, _PAGE_S = 50_000_000, 60
# Moodle allows our clock no leeway, so our tokens are dated back.
_BACKDATED_S, _LASTS_S = 60, 300


@dataclass(frozen=True, slots=True)
class PlatformClient:
    platform: Platform
    private_key: str = field(repr=False)
    launch_url: str

    def members(self, roster_url: str) -> tuple[Enrolment, ...]:
        """Fetch a course's active teachers and students. Raises PlatformError rather than list too few."""
        token, url = self.access_token(), roster_url
        found: dict[str, Enrolment] = {}
        for _ in range(MOST_PAGES):
            body, next_url = fetch_json(
                "the roster",
                "GET",
                url,
                token=token,
                accept=_ROSTER_TYPE,
                most_bytes=_PAGE_BYTES,
                timeout_s=_PAGE_S,
            )
            if not isinstance(members := body.get("members"), list):
                raise PlatformError("the platform's roster has no list of members")
            found |= {one.learner: one for one in map(self._enrolment, members) if one}
            if len(found) > MOST_MEMBERS:
                break
            if not next_url:
                return tuple(found.values())
            if origin(url := next_url) != origin(roster_url):
                raise PlatformError("the roster goes on at another site, to which the token is not sent")
        raise PlatformError(f"the roster has over {MOST_PAGES:,} pages or {MOST_MEMBERS:,} members")

    def deep_link_response(
        self, deployment: str, request: DeepLinkRequest, items: Iterable[tuple[str, Mapping[str, str]]]
    ) -> str:
        """Return the token that the browser posts to `request.return_url`, in the field `JWT`.

        Each item is an activity's title, and the custom parameters that come back in its launches.
        """
        links = [
            {"type": "ltiResourceLink", "title": title, "url": self.launch_url}
            | ({"custom": dict(custom)} if custom else {})
            for title, custom in items
        ]
        claims = {
            "aud": self.platform.issuer,
            "azp": self.platform.client_id,
            "nonce": secrets.token_hex(16),
            f"{CLAIM}message_type": "LtiDeepLinkingResponse",
            f"{CLAIM}version": LTI_VERSION,
            f"{CLAIM}deployment_id": deployment,
            f"{DEEP_LINKING}content_items": links,
        }
        return self._signed(claims | ({} if request.data is None else {f"{DEEP_LINKING}data": request.data}))

    def access_token(self) -> str:
        """Ask for a token with which rosters can be fetched. Raises PlatformError."""
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": self._signed({"aud": self.platform.token_url}),
            "scope": ROSTER_SCOPE,
        }
        reply = fetch_json("an access token for Names and Roles", "POST", self.platform.token_url, data=form)
        if not (token := label(reply.body.get("access_token"))):
            raise PlatformError("the platform gave no access token for Names and Roles")
        return token

    def _signed(self, claims: Mapping[str, Any]) -> str:
        now, client_id = int(time.time()), self.platform.client_id
        times = {"iat": now - _BACKDATED_S, "exp": now + _LASTS_S}
        return signed(
            self.private_key,
            {"iss": client_id, "sub": client_id, "jti": secrets.token_hex(16), **times, **claims},
        )

    def _enrolment(self, member: object) -> Enrolment | None:
        roles = read_roles(at(member, "roles"))
        if at(member, "status") not in (None, "Active") or not (roles.teacher or roles.student):
            return None
        user_id, username, email, name = (
            label(at(member, key)) for key in ("user_id", "ext_user_username", "email", "name")
        )
        try:
            learner = self.platform.learner(user_id, username, email)
        except InvalidAgent:
            raise PlatformError(
                f"a member of the roster has no usable {self.platform.learner_name}; "
                "check lti.learner and the tool's privacy settings"
            ) from None
        # Moodle escapes names for HTML.
        return Enrolment(learner, roles.teacher, html.unescape(name), username=username, user_id=user_id)
