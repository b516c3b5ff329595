"""Supplies the tokens for SASL's OAUTHBEARER mechanism."""

import time

import httpx
from kafka.sasl.oauth import AbstractTokenProvider

from lector.adapters.kafka.settings import KafkaSettings
from lector.adapters.oauth import CHECK_OAUTH, token_in, token_request
from lector.scoring.errors import LectorError

_USED_SHARE = 0.8


class TokenProvider(AbstractTokenProvider):  # type: ignore[misc]
    """Keeps a token for most of its life."""

    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        # The first is fetched here, since the client would hide why it cannot get one.
        self._token, self._due = self._fetch()

    def token(self) -> str:
        if time.monotonic() >= self._due:
            try:
                self._token, self._due = self._fetch()
            except LectorError:
                # An error would end the client's own thread. The broker refuses a token that has expired.
                return self._token
        return self._token

    def extensions(self) -> dict[str, str]:
        return self._settings.sasl_extensions

    def _fetch(self) -> tuple[str, float]:
        try:
            reply = httpx.request(**token_request(self._settings), timeout=min(self._settings.timeout_s, 5))
        except httpx.RequestError as error:
            cause = type(error).__name__
            raise LectorError(f"Kafka's token endpoint gave no answer ({cause}). Check token_url.") from None
        if not (token := token_in(reply.content)):
            raise LectorError(
                f"Kafka's token endpoint answered {reply.status_code}, with no token. {CHECK_OAUTH}"
            )
        return token.access_token, time.monotonic() + _USED_SHARE * token.expires_in
