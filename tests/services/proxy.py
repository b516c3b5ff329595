"""A loopback proxy that injects faults before a real LRS."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from tests.services.server import LOOPBACK


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict
    body: bytes


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)


class FaultProxy:
    """Use in a `with`, point the product at `url` or `settings()`, and set at any time:

    down          True: hang up on every request
    lose_replies  how many of the next POSTs are stored, but not answered
    max_bytes     a larger body gets 413
    refuse        a function of a statement (a dict); a batch with one for which it is true gets 400
    intercept     a function of a Request, which returns a Reply to send instead, or None

    `fail()` answers with a status, `heal()` ends all faults, and `requests` lists what came.
    """

    def __init__(self, lrs, tls=None):
        self._lrs = lrs
        self._client = httpx.Client(base_url=f"http://{LOOPBACK}:{lrs.port}", timeout=120, trust_env=False)
        self._server = ThreadingHTTPServer((LOOPBACK, 0), _Handler)
        self._server.answer = self._answer
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://{LOOPBACK}:{self._server.server_port}"
        self.url = self.origin + lrs.path
        self.username, self.password = lrs.username, lrs.password
        self.requests = []
        self.heal()

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        self._client.close()

    def settings(self, *kind, **more):
        return self._lrs.settings(*kind, **{"url": self.url, **more})

    def fail(self, status, times=float("inf"), retry_after=None):
        headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
        self._failure, self._failures_left = Reply(status, b"injected fault", headers), times

    def heal(self):
        self.down = False
        self.lose_replies = self._failures_left = 0
        self.max_bytes = float("inf")
        self.refuse = self.intercept = None

    def forward(self, request):
        passed = ("authorization", "content-type", "x-experience-api-version")
        headers = {name: value for name, value in request.headers.items() if name in passed}
        reply = self._client.request(request.method, request.path, headers=headers, content=request.body)
        kept = {
            name: value for name, value in reply.headers.items() if name.startswith(("x-exp", "content-t"))
        }
        return Reply(reply.status_code, reply.content, kept)

    def _answer(self, request):
        """None hangs up."""
        self.requests.append(request)
        if self.down:
            return None
        if fault := self._fault(request):
            return fault
        reply = self.forward(request)
        if request.method == "POST" and self.lose_replies > 0:
            self.lose_replies -= 1
            return None
        return reply

    def _fault(self, request):
        if self._failures_left > 0:
            self._failures_left -= 1
            return self._failure
        if len(request.body) > self.max_bytes:
            return Reply(413, b"body too large")
        if (refuse := self.refuse) and request.body and any(map(refuse, json.loads(request.body))):
            return Reply(400, b"refused by the proxy")
        return (intercept := self.intercept) and intercept(request)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        # Tests kill the client, and stop the LRS, at any moment.
        with suppress(OSError, httpx.TransportError):
            length = int(self.headers.get("Content-Length", 0))
            body = self.rfile.read(length)
            headers = {name.lower(): value for name, value in self.headers.items()}
            if len(body) == length and (
                reply := self.server.answer(Request(self.command, self.path, headers, body))
            ):
                self._send(reply)

    do_POST = do_GET

    def _send(self, reply):
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": len(reply.body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    def log_message(self, *_):
        pass
