"""Sends authenticated requests to an LRS, and explains their failures."""

import ssl
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any

import httpx
import msgspec
import stamina

from lector.adapters.lrs.settings import LrsSettings
from lector.adapters.oauth import CHECK_OAUTH, token_in, token_request
from lector.adapters.sinks.base import SinkUnavailable
from lector.scoring.errors import UsageError

_MAX_RETRY_AFTER_S = 3600.0
_XAPI_1, _XAPI_2 = "1.0.3", "2.0.0"
_VERSION_KEPT_S = 60.0
_CHECK_URL = "Check that url is the xAPI endpoint: the address to which /statements is added."
_REMEDIES = {
    401: "Check the user name and password, or the OAuth2 settings.",
    403: "Give these credentials the right to write and read statements.",
    429: "It limits our rate; the request will be repeated later.",
}


class _TransientError(SinkUnavailable):
    """A failure that may be over in a moment."""


class _About(msgspec.Struct):
    version: list[str]


class LrsConnection:
    """Sends requests to one LRS. Error messages never quote a reply's body, which may name a learner."""

    def __init__(self, settings: LrsSettings) -> None:
        if settings.url is None:
            raise UsageError("No LRS is set. Set its url to the xAPI endpoint.")
        self._settings = settings
        self._token: str | None = None
        self._version, self._version_due = _XAPI_1, 0.0
        self._version_lock = threading.Lock()
        self.url = settings.url
        self.statements_url = httpx.URL(f"{settings.url}/statements")

    def request(
        self, url: httpx.URL, body: bytes | None = None, *, expect: Collection[int] = ()
    ) -> httpx.Response:
        """POST a body, or else GET. Raises SinkUnavailable unless the status is a success or expected."""
        for attempt in stamina.retry_context(on=_TransientError, attempts=3, timeout=5, wait_jitter=0.1):
            with attempt:
                version = self._version
                reply = self._authenticated(url, body)
                if reply.status_code == 400 and self._spoken_version() != version:
                    reply = self._authenticated(url, body)
                if not reply.is_success and reply.status_code not in expect:
                    remedy = _REMEDIES.get(reply.status_code, _CHECK_URL)
                    raise _failure(f"The LRS at {self.url}", reply, remedy)
        return reply

    def not_xapi(self) -> SinkUnavailable:
        return SinkUnavailable(f"The answer from {self.url} is not an LRS's. {_CHECK_URL}")

    def close(self) -> None:
        if client := self.__dict__.pop("_http", None):
            client.close()

    @cached_property
    def _http(self) -> httpx.Client:
        ca_file = self._settings.ca_file
        try:
            verify = ssl.create_default_context(cafile=ca_file) if ca_file else True
        except OSError as error:
            raise SinkUnavailable(f"The LRS's ca_file {ca_file} cannot be read as PEM: {error}") from error
        return httpx.Client(verify=verify, timeout=self._settings.timeout_s)

    def _spoken_version(self) -> str:
        """Ask which xAPI the LRS speaks. It answers 400 to any other, but lists its own under /about."""
        with self._version_lock:
            if time.monotonic() >= self._version_due:
                reply = self._authenticated(httpx.URL(f"{self.url}/about"), None)
                if reply.is_server_error:
                    raise _failure(f"The LRS at {self.url}", reply, _CHECK_URL)
                with suppress(msgspec.DecodeError):
                    majors = {
                        one.split(".")[0] for one in msgspec.json.decode(reply.content, type=_About).version
                    }
                    if majors and not majors & {"1", "2"}:
                        raise SinkUnavailable(f"The LRS at {self.url} speaks neither xAPI 1.0 nor 2.0.")
                    self._version = _XAPI_2 if majors & {"1", "2"} == {"2"} else _XAPI_1
                self._version_due = time.monotonic() + _VERSION_KEPT_S
            return self._version

    def _authenticated(self, url: httpx.URL, body: bytes | None) -> httpx.Response:
        settings = self._settings
        method = "GET" if body is None else "POST"
        headers = {"X-Experience-API-Version": self._version, "Content-Type": "application/json"}
        if settings.token_url is None:
            basic = (settings.username, settings.password.get_secret_value()) if settings.password else None
            return self._send(method, url, content=body, headers=headers, auth=basic)
        is_fresh = self._token is None
        self._token = self._token or self._new_token()
        reply = self._send(
            method, url, content=body, headers=headers | {"Authorization": f"Bearer {self._token}"}
        )
        if reply.status_code not in (401, 403):
            return reply
        self._token = None  # It may have expired.
        return reply if is_fresh else self._authenticated(url, body)

    def _new_token(self) -> str:
        reply = self._send(**token_request(self._settings))
        if not reply.is_success:
            raise _failure("The token endpoint", reply, CHECK_OAUTH)
        if not (token := token_in(reply.content)):
            raise SinkUnavailable("The token endpoint gave no access token. Check token_url.")
        return token.access_token

    def _send(self, method: str, url: httpx.URL | str, **options: Any) -> httpx.Response:
        try:
            return self._http.request(method, url, **options)
        except httpx.RequestError as error:
            where = httpx.URL(url).netloc.decode()
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise SinkUnavailable(
                    f"The certificate of {where} is not trusted: {error}. "
                    "If a private authority signed it, set ca_file."
                ) from error
            # Only a failure to connect is quoted: other errors can hold a header, and so a secret.
            cause = error if isinstance(error, httpx.ConnectError) else type(error).__name__
            raise _TransientError(
                f"No answer from {where} ({cause}). Check the address, and that it is up."
            ) from None


def _failure(server: str, reply: httpx.Response, remedy: str) -> SinkUnavailable:
    answered = f"{server} answered {reply.status_code} {httpx.codes.get_reason_phrase(reply.status_code)}."
    wait_s = _retry_after_s(reply.headers.get("Retry-After"))
    if reply.is_redirect:
        return SinkUnavailable(f"{answered} Redirects are not followed: set the final address.")
    if reply.is_server_error or reply.status_code == 408:
        kind = _TransientError if wait_s is None else SinkUnavailable
        return kind(f"{answered} If this lasts, see its own log.", wait_s)
    return SinkUnavailable(f"{answered} {remedy}", wait_s)


def _retry_after_s(header: str | None) -> float | None:
    if header is None:
        return None
    try:
        seconds = (
            float(header) if header.isdecimal() else parsedate_to_datetime(header).timestamp() - time.time()
        )
    except ValueError:
        return None
    return min(max(seconds, 0.0), _MAX_RETRY_AFTER_S)
