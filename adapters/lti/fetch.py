"""Sends one request to a platform, within limits of time and size, and follows no redirect."""

import re
import time
from typing import Any, NamedTuple

import httpx
import msgspec

from lector.adapters.lti.platform import origin
from lector.scoring.errors import LectorError

TIMEOUT_S = 10
MOST_BYTES = 1_000_000
# Moodle's errors are a bare word, and OAuth's are a word in JSON. Nothing else of a reply is ever quoted.
_ERROR_WORD = re.compile(rb'\s*(?:\{\s*"error"\s*:\s*")?([a-z_]{1,60})(?:"|\s*\Z)')


class PlatformError(LectorError):
    """A platform did not give what was asked. The message quotes no token or identity."""


class Reply(NamedTuple):
    body: dict[str, Any]
    next_url: str | None


def fetch_json(
    what: str,
    method: str,
    url: str,
    *,
    token: str = "",
    accept: str = "application/json",
    most_bytes: int = MOST_BYTES,
    timeout_s: float = TIMEOUT_S,
    **content: Any,
) -> Reply:
    """Fetch a JSON object, whatever its content type. `what` names it in a PlatformError."""
    failed = f"{what} cannot be had from {origin(url) or 'that address'}"
    # A compressed reply could grow past the limit in a single chunk.
    headers = {"Accept": accept, "Accept-Encoding": "identity"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    body, deadline = bytearray(), time.monotonic() + timeout_s
    try:
        with httpx.stream(method, url, headers=headers, timeout=timeout_s, **content) as response:
            for chunk in response.iter_raw():
                body += chunk
                if len(body) > most_bytes:
                    raise PlatformError(f"{failed}: the reply is over {most_bytes:,} bytes")
                if time.monotonic() > deadline:
                    raise PlatformError(f"{failed}: the reply took over {timeout_s:g} seconds")
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        reason = str(error) if isinstance(error, httpx.ConnectError) else type(error).__name__
        raise PlatformError(f"{failed}: {reason}") from None
    if not response.is_success:
        word = f" ({found[1].decode()})" if (found := _ERROR_WORD.match(body)) else ""
        raise PlatformError(f"{failed}: it answered with status {response.status_code}{word}")
    try:
        return Reply(
            msgspec.json.decode(body, type=dict[str, Any]), response.links.get("next", {}).get("url")
        )
    except (ValueError, RecursionError):
        raise PlatformError(f"{failed}: the reply is not a JSON object") from None
