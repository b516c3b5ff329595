"""Serves /healthz, /readyz and /metrics."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from lector.connector.service.context import ServiceContext
from lector.connector.store.database import StoreError
from lector.connector.store.shared_state import SharedCounter, counter
from lector.scoring.errors import LectorError

# A sink or Moodle that is down is no reason to take a worker out of service: the outbox waits for it.
_VITAL = {"kafka", "lrs-source", "derive"}


@contextmanager
def probes(context: ServiceContext) -> Iterator[None]:
    host, port = context.settings.service.host, context.settings.service.port
    if port is None:
        yield
        return

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            status, kind, body = _answer(context, self.path.partition("?")[0])
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            """Log nothing, because probes come every few seconds."""

    try:
        server = ThreadingHTTPServer((host, port), Handler)
    except OSError as error:
        raise LectorError(
            f"cannot listen on {host}:{port}: {error.strerror}; give each process a service.port of its own"
        ) from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def _answer(context: ServiceContext, path: str) -> tuple[HTTPStatus, str, bytes]:
    if path == "/metrics":
        return HTTPStatus.OK, CONTENT_TYPE_LATEST, generate_latest(context.metrics.registry)
    if path not in ("/healthz", "/readyz"):
        return HTTPStatus.NOT_FOUND, "text/plain", b"Try /healthz, /readyz or /metrics.\n"
    failing = context.supervisor.stuck() + (_unready(context) if path == "/readyz" else [])
    status = HTTPStatus.SERVICE_UNAVAILABLE if failing else HTTPStatus.OK
    return status, "application/json", json.dumps({"failing": failing}).encode()


def _unready(context: ServiceContext) -> list[str]:
    failing = sorted(_VITAL.intersection(list(context.supervisor.problems)))
    try:
        with context.store.read() as db:
            counter(db, SharedCounter.CACHE_EPOCH)
    except StoreError:
        failing.append("store")
    return failing
