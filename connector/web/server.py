"""Runs the web server as a task of the service, whose only event source is then the reader."""

import ctypes
import platform
import socket
from collections.abc import Callable
from dataclasses import replace

import uvicorn

from lector.connector.access.links import make_link
from lector.connector.config.settings import Settings
from lector.connector.config.web import WebSettings
from lector.connector.pipeline.refresh.following import has_other_settings
from lector.connector.service.health import probes
from lector.connector.service.run import run_tasks, stoppable_context
from lector.connector.service.supervisor import Supervisor
from lector.connector.service.tasks import RestateTask
from lector.connector.service.web_stages import prepare_stages
from lector.connector.store.database import Store
from lector.connector.store.migrate import open_store
from lector.connector.web.app import build_site
from lector.scoring.errors import LectorError, UsageError

_GRACE_S = 5
_DEMO_STUDENT, _DEMO_HOURS = "s03", 7 * 24
_M_ARENA_MAX = -8


def serve_site(store: Store, settings: Settings, on_listening: Callable[[], object]) -> None:
    """Serve the pages until SIGTERM or SIGINT. Call it from the main thread."""
    _share_one_heap()
    if settings.lti.platform_id and not settings.web.url:
        raise UsageError("LTI needs web.url: the address at which browsers reach these pages")
    owns_settings = not has_other_settings(store, settings)
    service = replace(stoppable_context(store, settings), owns_settings=owns_settings)
    server = _Server(_config(store, settings), service.supervisor)
    with server.listen(settings.web), probes(service):
        stages = prepare_stages(service)
        on_listening()
        run_tasks(service, stages, server, RestateTask(store))


def _config(store: Store, settings: Settings) -> uvicorn.Config:
    web = settings.web
    config = uvicorn.Config(
        build_site(store, settings),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        forwarded_allow_ips=list(web.trusted_proxies),
        timeout_graceful_shutdown=_GRACE_S,
        ssl_certfile=web.certificate,
        ssl_keyfile=web.private_key,
    )
    try:
        config.load()
    except OSError as error:
        raise UsageError(f"web.certificate and web.private_key cannot be used: {error}") from None
    return config


def _share_one_heap() -> None:
    """Stop glibc from giving each thread a heap of its own, in which a class's freed arrays would stay."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


class _Server(uvicorn.Server):
    """Runs uvicorn as a Task, whose one step lasts until the supervisor stops."""

    name = "web"

    def __init__(self, config: uvicorn.Config, supervisor: Supervisor) -> None:
        super().__init__(config)
        self._supervisor = supervisor

    def listen(self, web: WebSettings) -> socket.socket:
        family = socket.AF_INET6 if ":" in web.host else socket.AF_INET
        try:
            self._socket = socket.create_server((web.host, web.port), family=family)
        except OSError as error:
            problem = (error.strerror or "").partition(" (")[0]
            raise LectorError(
                f"cannot listen on {web.host}:{web.port}: {problem}; try another --port"
            ) from None
        # Accepted sockets inherit it. asyncio sets it only on sockets that it made itself.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self._socket

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or not self._supervisor.should_continue()

    def step(self) -> float:
        self.run([self._socket])
        return 0

    def close(self) -> None:
        """Do nothing, because the step has already shut the server down."""


def serve_demo(settings: Settings, port: int | None, show: Callable[[str], object]) -> None:
    """Serve the demo's store, show a teacher's and a student's link, and block until interrupted."""
    settings = settings.model_copy(update={"web": settings.web.on_port(port)})

    def invite() -> None:
        for who, learner in (("the teacher", None), (f"the student {_DEMO_STUDENT}", _DEMO_STUDENT)):
            show(f"\nOpen as {who}:\n  {make_link(store, settings, None, learner, _DEMO_HOURS, show)}")
        show("\nServing until you press Ctrl+C.")

    with open_store(settings.database()) as store:
        serve_site(store, settings, invite)
