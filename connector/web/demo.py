"""The pages of the demo's course."""

from collections.abc import Callable

from lector.connector.settings import Settings
from lector.connector.store.opening import open_store
from lector.connector.web.access.links import make_link
from lector.connector.web.serving import serve_site

_STUDENT, _HOURS = "s03", 7 * 24


def serve_demo(settings: Settings, port: int | None, show: Callable[[str], object]) -> None:
    """Blocks until it is interrupted."""
    settings = settings.model_copy(update={"web": settings.web.on_port(port)})

    def invite() -> None:
        for who, learner in (("the teacher", None), (f"the student {_STUDENT}", _STUDENT)):
            show(f"\nOpen as {who}:\n  {make_link(store, settings, None, learner, _HOURS, show)}")
        show("\nServing until you press Ctrl+C.")

    with open_store(settings.database()) as store:
        serve_site(store, settings, invite)
