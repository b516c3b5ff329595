"""Fetches the platform's public keys, and makes the tool's own."""

import threading
import time
from typing import Any

import httpx
from jwcrypto.jwk import JWK
from pylti1p3.registration import Registration

from lector.adapters.lti.claims import LaunchRefused
from lector.adapters.xapi.validation import at

_KEPT_S, _SOONEST_AGAIN_S, _TIMEOUT_S = 3600, 5, 10


def new_private_key() -> str:
    return str(JWK.generate(kty="RSA", size=2048).export_to_pem(private_key=True, password=None).decode())


def public_key_set(private_key: str) -> dict[str, Any]:
    return {"keys": [Registration.get_jwk(private_key)]}


class PlatformKeys:
    """Caches the keys for any thread. It fetches again hourly or for an unknown key, at a limited rate."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._lock = threading.Lock()
        self._keys: list[Any] = []
        self._fetched_at = self._tried_at = float("-inf")

    def including(self, key_id: object) -> list[Any]:
        """Return the keys, with this one if the platform has it. May block. Raises LaunchRefused."""
        with self._lock:
            wanted = self._is_old() or key_id not in [at(key, "kid") for key in self._keys]
            if wanted and time.monotonic() - self._tried_at > _SOONEST_AGAIN_S:
                self._fetch()
            if self._is_old():
                raise LaunchRefused(
                    f"the platform's keys cannot be had from {self._url}; check lti.keyset_url"
                )
            return self._keys

    def _is_old(self) -> bool:
        return time.monotonic() - self._fetched_at > _KEPT_S

    def _fetch(self) -> None:
        try:
            keys = at(httpx.get(self._url, timeout=_TIMEOUT_S).raise_for_status().json(), "keys")
        except (httpx.HTTPError, ValueError):
            keys = None
        self._tried_at = time.monotonic()
        if isinstance(keys, list):
            self._keys, self._fetched_at = keys, self._tried_at
