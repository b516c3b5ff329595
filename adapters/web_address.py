"""The type of a setting that holds a server's web address."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator


def _address(value: str) -> str:
    value = value.strip()
    parts = urlsplit(value)
    if parts.username is not None:
        raise ValueError("an address may not hold credentials: give them as settings of their own")
    if (
        parts.scheme not in ("http", "https")
        or not parts.hostname
        or parts.port == 0
        or not value.isprintable()
    ):
        raise ValueError("an address starts with https:// or http://")
    return value


WebAddress = Annotated[str, AfterValidator(_address)]
