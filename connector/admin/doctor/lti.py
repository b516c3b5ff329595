"""Checks what launches need: the tool's address, each platform's keys and roster, and a place for uploads."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from lector.adapters.lti.fetch import PlatformError
from lector.adapters.lti.keys import fetch_keys
from lector.adapters.lti.platform import Platform
from lector.connector.admin.doctor.connections import writable
from lector.connector.admin.doctor.findings import Finding
from lector.connector.config.settings import Settings
from lector.connector.store.database import Store
from lector.connector.store.platforms import all_platforms, platform_client
from lector.connector.store.uploads import uploads_folder
from lector.scoring.errors import LectorError

_SET_URL = ("[web]", 'url = "https://THE ADDRESS OF THESE PAGES"')
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def check_lti(settings: Settings, store: Store | None) -> Iterator[Finding]:
    """Check nothing on a site that does not use LTI. `store` is None until the service has set it up."""
    platforms = list(filter(None, [settings.lti.platform]))
    if store:
        with store.read() as db:
            platforms = all_platforms(db, settings)
    if not (platforms or settings.web.url):
        return
    yield _address(settings.web.url, platforms)
    if not platforms:
        text = "none yet: `lector lti register` prints the address to paste into Moodle"
        yield Finding("warning", "Platform", text)
    for platform in platforms:
        yield (keys := _keys(platform))
        if keys.level == "ok":
            yield _roster_token(settings, store, platform)
    try:
        yield Finding("ok", "Uploads", writable(uploads_folder(settings), folder=True))
    except LectorError as error:
        yield Finding("FAILED", "Uploads", f"{error}, or set data_dir")


def _address(url: str | None, platforms: list[Platform]) -> Finding:
    if not url:
        return Finding("FAILED", "LTI", "launches need web.url, where browsers reach the pages", _SET_URL)
    if url.startswith("https:"):
        return Finding("ok", "LTI", f"the pages are at {url}")
    if others := sorted({one.origin for one in platforms if _site(one.origin) != _site(url)}):
        text = f"web.url is {url}, but browsers allow a launch from {', '.join(others)} only over HTTPS"
        return Finding("FAILED", "LTI", text, _SET_URL)
    text = f"{url} is plain HTTP, which works only with a platform on the same site"
    return Finding("ok" if platforms and urlsplit(url).hostname in _LOOPBACK else "warning", "LTI", text)


def _site(url: str) -> tuple[str, ...]:
    """Approximate a browser's notion of a site. Addresses that differ here are certainly different sites."""
    parts = urlsplit(url)
    labels = (parts.hostname or "").split(".")
    return parts.scheme, *(labels if labels[-1].isdigit() else labels[-2:])


def _keys(platform: Platform) -> Finding:
    try:
        if fetch_keys(platform.keyset_url):
            return Finding("ok", "Platform", f"{_name(platform)} gives its keys")
        problem = f"{platform.keyset_url} lists no key"
    except PlatformError as error:
        problem = str(error)
    remedy = (
        f"if it is gone, run `lector lti remove {platform.number}`"
        if platform.number
        else "check lti.keyset_url"
    )
    return Finding("FAILED", "Platform", f"nobody can launch from {_name(platform)}: {problem}; {remedy}")


def _roster_token(settings: Settings, store: Store | None, platform: Platform) -> Finding:
    name = _name(platform)
    if not store:
        return Finding("warning", "Platform", "Names and Roles is not tried before `lector serve` has run")
    try:
        platform_client(store, settings, platform.number).access_token()
    except PlatformError as error:
        remedy = (
            "`lector serve` must be running, so that the platform can fetch our key; the tool must be "
            'active there, and allowed the service "Names and Role Provisioning"'
        )
        return Finding("warning", "Platform", f"{name} gives no rosters: {error}. {remedy}")
    return Finding("ok", "Platform", f"{name} grants a token for Names and Roles")


def _name(platform: Platform) -> str:
    return f"{platform.origin} (client {platform.client_id})"
