"""An LTI 1.3 platform on loopback, with Moodle's addresses and claims."""

import json
import threading
import time
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from jwcrypto.jwk import JWK
from jwcrypto.jwt import JWT

from tests.services.server import LOOPBACK

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
ROLES = "http://purl.imsglobal.org/vocab/lis/v2/membership#"


def new_key():
    return JWK.generate(kty="RSA", size=2048, kid="one", alg="RS256", use="sig")


class Platform:
    """Set `tool` to the tool's address. `/frame?hint=` launches in an iframe, and `/window?hint=` alone.

    A hint is `user,role,course`. It is called localhost, so that a browser takes the tool for another site.
    """

    def __init__(self):
        self.key, self.tool = new_key(), ""
        self._server = ThreadingHTTPServer((LOOPBACK, 0), _Handler)
        self._server.platform = self
        self.url = f"http://localhost:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def settings(self):
        keys = f"http://{LOOPBACK}:{self._server.server_port}/mod/lti/certs.php"
        return {"platform_id": self.url, "client_id": "tool", "deployment_id": "1", "keyset_url": keys}

    def login_fields(self, hint):
        target = f"{self.tool}/lti/launch"
        return {"iss": self.url, "login_hint": hint, "client_id": "tool", "target_link_uri": target}

    def answer(self, asked, key=None, **changes):
        """The form that the platform posts in answer to the tool's authentication request."""
        user, role, course = asked["login_hint"].split(",")
        claims = {
            **{"iss": self.url, "aud": "tool", "sub": user, "nonce": asked["nonce"]},
            **{"iat": int(time.time()), "exp": int(time.time()) + 60},
            f"{CLAIM}message_type": "LtiResourceLinkRequest",
            f"{CLAIM}version": "1.3.0",
            f"{CLAIM}deployment_id": "1",
            f"{CLAIM}target_link_uri": asked["redirect_uri"],
            f"{CLAIM}resource_link": {"id": "5"},
            f"{CLAIM}context": {"id": course},
            f"{CLAIM}roles": [ROLES + role],
        }
        token = JWT({"alg": "RS256", "kid": "one", "typ": "JWT"}, claims | changes)
        token.make_signed_token(key or self.key)
        return {"state": asked["state"], "id_token": token.serialize()}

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


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = self.server.platform.page(address.path, dict(parse_qsl(address.query)))
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
