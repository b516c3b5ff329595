"""An LTI 1.3 platform on loopback, with Moodle's addresses and claims.

Given `wire`, the folder of what a real Moodle sent, it also replays registration and the recorded launches.
"""

import json
import re
import threading
import time
from contextlib import suppress
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from jwcrypto.jwk import JWK, JWKSet
from jwcrypto.jwt import JWT

from tests.services.server import LOOPBACK

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
ROLES = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
ROSTER_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"


def new_key():
    return JWK.generate(kty="RSA", size=2048, kid="one", alg="RS256", use="sig")


def member(user, role="Learner", **more):
    """One member of a roster, as Names and Roles lists them."""
    return {"status": "Active", "roles": [role], "user_id": user, **more}


def verified(token, key_set):
    """The claims of a token that the tool signed, with no leeway for its clock."""
    checked = JWT(jwt=token, key=JWKSet.from_json(json.dumps(key_set)), algs=["RS256"])
    claims = json.loads(checked.claims)
    assert claims["iat"] <= time.time() < claims["exp"]
    return claims


class Platform:
    """Set `tool` to the tool's address. `/frame?hint=` launches in an iframe, and `/window?hint=` alone.

    A hint is `user,role,course`. It is called localhost, so that a browser takes the tool for another site.
    `rosters` maps a course to its members, `requests` lists the paths that were asked for, `received` holds
    the last body posted to each, and `replies` maps a path to a function that gives (status, body, headers).
    """

    configuration_path = "/mod/lti/openid-configuration.php"

    def __init__(self, wire=None):
        self.key, self.tool, self.wire = new_key(), "", wire
        self.client_id, self.deployment = "tool", "1"
        self.rosters, self.page_size = {}, 1000
        self.requests, self.received, self.replies = [], {}, {}
        self._server = ThreadingHTTPServer((LOOPBACK, 0), _Handler)
        self._server.platform = self
        self.url = f"http://localhost:{self._server.server_port}"
        self.issuer = self.url

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def settings(self):
        keys = f"http://{LOOPBACK}:{self._server.server_port}/mod/lti/certs.php"
        ids = {"platform_id": self.url, "client_id": "tool", "deployment_id": "1"}
        return ids | {"keyset_url": keys, "trust_history": True}

    def login_fields(self, hint):
        target = f"{self.tool}/lti/launch"
        return {
            "iss": self.issuer,
            "login_hint": hint,
            "client_id": self.client_id,
            "target_link_uri": target,
        }

    def answer(self, asked, key=None, **changes):
        """The form that the platform posts in answer to the tool's authentication request."""
        user, role, course = asked["login_hint"].split(",")
        claims = {
            **{"iss": self.issuer, "aud": self.client_id, "sub": user, "nonce": asked["nonce"]},
            **{"iat": int(time.time()), "exp": int(time.time()) + 60},
            f"{CLAIM}message_type": "LtiResourceLinkRequest",
            f"{CLAIM}version": "1.3.0",
            f"{CLAIM}deployment_id": self.deployment,
            f"{CLAIM}target_link_uri": asked["redirect_uri"],
            f"{CLAIM}resource_link": {"id": "5"},
            f"{CLAIM}context": {"id": course},
            f"{CLAIM}roles": [ROLES + role],
        }
        return self._form(asked, claims | changes, key)

    def replay(self, name, asked, **changes):
        """The same form, with the claims of a recorded launch, such as "05-launch-student"."""
        claims = self.recording(name)["launch_form"]["id_token"]["jwt_payload"]
        fresh = {"nonce": asked["nonce"], "iat": int(time.time()), "exp": int(time.time()) + 60}
        ours = {"aud": self.client_id, f"{CLAIM}deployment_id": self.deployment}
        return self._form(asked, claims | fresh | ours | changes)

    def recording(self, name):
        text = (self.wire / f"lti-{name}.json").read_text(encoding="utf-8")
        return json.loads(text.replace("http://127.0.0.1:8140", self.url))

    def _form(self, asked, claims, key=None):
        claims = {name: value for name, value in claims.items() if value is not None}
        token = JWT({"alg": "RS256", "kid": "one", "typ": "JWT"}, claims)
        token.make_signed_token(key or self.key)
        return {"state": asked["state"], "id_token": token.serialize()}

    def roster_url(self, course):
        return f"{self.url}/mod/lti/services.php/CourseSection/{course}/bindings/2/memberships"

    def roster_claim(self, course):
        """The change to `answer` that offers Names and Roles."""
        return {ROSTER: {"context_memberships_url": self.roster_url(course)}}

    def deep_linking_claims(self, **settings):
        """The changes to `answer` that make it a deep linking request."""
        asked = {"accept_types": ["ltiResourceLink"], "accept_multiple": True}
        asked["deep_link_return_url"] = f"{self.url}/mod/lti/contentitem_return.php"
        return {
            f"{CLAIM}message_type": "LtiDeepLinkingRequest",
            f"{CLAIM}resource_link": None,
            f"{DEEP_LINKING}deep_linking_settings": asked | settings,
        }

    def registration_query(self):
        """What the platform adds to the address that its administrator pastes."""
        return {"openid_configuration": self.url + self.configuration_path, "registration_token": "granted"}

    def configuration(self):
        return self.recording("02-openid-configuration") | {"issuer": self.issuer}

    def registration_reply(self):
        reply = self.recording("03-registration")["reply"]["body"]
        return reply | {"client_id": self.client_id, TOOL: reply[TOOL] | {"deployment_id": self.deployment}}

    def reply(self, path, asked, bearer):
        """Answer one request, as (status, body, headers)."""
        if path in self.replies:
            return self.replies[path]()
        if path == self.configuration_path:
            return 200, self.configuration(), {}
        if path == "/mod/lti/openid-registration.php":
            return (
                (200, self.registration_reply(), {}) if bearer == "granted" else (401, "invalid_request", {})
            )
        if path == "/mod/lti/token.php":
            if self.received[path]["scope"] != ROSTER_SCOPE:
                return 400, {"error": "invalid_scope"}, {}
            return 200, {"access_token": "access", "token_type": "Bearer", "expires_in": 3600}, {}
        if course := re.fullmatch(r".*/CourseSection/(.+)/bindings/2/memberships", path):
            return (
                self._members(course[1], int(asked.get("from", 0))) if bearer == "access" else (401, "", {})
            )
        return 200, self.page(path, asked), {}

    def _members(self, course, start):
        if course not in self.rosters:
            return 404, "", {}
        members, end, url = self.rosters[course], start + self.page_size, self.roster_url(course)
        links = f'<{url}>; rel="first"' + (f', <{url}?from={end}>; rel="next"' if end < len(members) else "")
        return 200, {"members": members[start:end]}, {"Link": links}

    def page(self, path, asked):
        if path == "/mod/lti/certs.php":
            return json.dumps({"keys": [self.key.export_public(as_dict=True)]})
        if path == "/mod/lti/auth.php":
            return _posting(asked["redirect_uri"], self.answer(asked))
        if path == "/window":
            return _posting(f"{self.tool}/lti/login", self.login_fields(asked["hint"]))
        return (
            f'<iframe src="/window?hint={escape(asked.get("hint", ""))}" width="1100" height="650"></iframe>'
        )


def _posting(address, fields):
    inputs = "".join(
        f'<input type="hidden" name="{name}" value="{escape(text)}">' for name, text in fields.items()
    )
    return (
        f'<form method="post" action="{address}">{inputs}</form><script>document.forms[0].submit()</script>'
    )


class Canvas(Platform):
    """One school on a hosted Canvas, shaped after its documentation. Every school has the same issuer."""

    configuration_path = "/api/lti/security/openid-configuration"

    def __init__(self, client_id, domain, wire):
        super().__init__(wire)
        self.issuer, self.client_id, self.domain = "https://canvas.example.com", client_id, domain

    def configuration(self):
        messages = [
            {"type": "LtiResourceLinkRequest", "placements": ["account_navigation", "course_navigation"]},
            {"type": "LtiDeepLinkingRequest", "placements": ["assignment_selection", "link_selection"]},
        ]
        product = {"product_family_code": "canvas", "messages_supported": messages}
        return super().configuration() | {
            "https://purl.imsglobal.org/spec/lti-platform-configuration": product
        }

    def registration_reply(self):
        return {"client_id": self.client_id}

    def reply(self, path, asked, bearer):
        if path == self.configuration_path and bearer != "granted":
            return 401, "", {}
        return super().reply(path, asked, bearer)

    def answer(self, asked, key=None, **changes):
        own = {"azp": self.client_id, f"{CLAIM}launch_presentation": {"return_url": f"{self.domain}/courses"}}
        return super().answer(asked, key, **own | changes)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, platform = urlsplit(self.path), self.server.platform
        platform.requests.append(address.path)
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        status, body, headers = platform.reply(address.path, dict(parse_qsl(address.query)), bearer)
        self.send_response(status)
        # Moodle serves even the JSON of an access token as HTML.
        for name, value in {"Content-Type": "text/html", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        body = json.loads(text) if "json" in self.headers["Content-Type"] else dict(parse_qsl(text))
        self.server.platform.received[urlsplit(self.path).path] = body
        self.do_GET()

    def log_message(self, *_):
        pass
