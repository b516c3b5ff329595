"""Fetches a platform's public keys, makes the tool's own, and signs with it."""

import threading
import time
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from jwcrypto.jwk import JWK
from jwcrypto.jwt import JWT

from lector.adapters.lti.fetch import PlatformError, fetch_json
from lector.adapters.xapi.validation import at

_KEPT_S, _SOONEST_AGAIN_S = 3600, 5


def new_private_key() -> str:
    return str(JWK.generate(kty="RSA", size=2048).export_to_pem(private_key=True, password=None).decode())


@lru_cache(maxsize=1)
def _loaded(private_key: str) -> JWK:
    return JWK.from_pem(private_key.encode())


def public_key_set(private_key: str) -> dict[str, Any]:
    return {"keys": [_loaded(private_key).export_public(as_dict=True) | {"alg": "RS256", "use": "sig"}]}


def signed(private_key: str, claims: Mapping[str, Any]) -> str:
    key = _loaded(private_key)
    token = JWT({"alg": "RS256", "typ": "JWT", "kid": key["kid"]}, dict(claims))
    token.make_signed_token(key)
    return str(token.serialize())


class PlatformKeys:
    """Caches the keys for any thread. It fetches again hourly or for an unknown key, at a limited rate."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._lock = threading.Lock()
        self._keys: list[Any] = []
        self._fetched_at = self._tried_at = float("-inf")
        self._problem = ""

    def find(self, key_id: object) -> dict[str, Any] | None:
        """Return the key with this id, if the platform has it. May block. Raises PlatformError."""
        with self._lock:
            wanted = self._is_old() or not self._known(key_id)
            if wanted and time.monotonic() - self._tried_at > _SOONEST_AGAIN_S:
                self._fetch()
            if self._is_old():
                raise PlatformError(self._problem)
            return self._known(key_id)

    def _known(self, key_id: object) -> dict[str, Any] | None:
        return next((key for key in self._keys if at(key, "kid") == key_id), None)

    def _is_old(self) -> bool:
        return time.monotonic() - self._fetched_at > _KEPT_S

    def _fetch(self) -> None:
        try:
            self._keys, self._fetched_at = fetch_keys(self._url), time.monotonic()
        except PlatformError as error:
            self._problem = str(error)
        self._tried_at = time.monotonic()


def fetch_keys(url: str) -> list[Any]:
    """Fetch a platform's public keys. Raises PlatformError."""
    if not isinstance(keys := fetch_json("the platform's keys", "GET", url).body.get("keys"), list):
        raise PlatformError(f"{url} is not a set of keys")
    return keys
