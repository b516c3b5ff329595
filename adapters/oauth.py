"""Gets access tokens by OAuth2 client credentials, for an LRS or for Kafka."""

from typing import Any, Protocol
from urllib.parse import quote_plus

import msgspec
from pydantic import SecretStr

CHECK_OAUTH = "Check token_url, client_id, client_secret and scope."


class OAuthClient(Protocol):
    @property
    def token_url(self) -> str | None: ...
    @property
    def client_id(self) -> str | None: ...
    @property
    def client_secret(self) -> SecretStr | None: ...
    @property
    def scope(self) -> str | None: ...


class Token(msgspec.Struct):
    access_token: str
    expires_in: float = 0


def check_complete(client: OAuthClient) -> None:
    if [client.token_url, client.client_id, client.client_secret].count(None) in (1, 2):
        raise ValueError("OAuth2 needs all of token_url, client_id and client_secret")


def token_request(client: OAuthClient) -> dict[str, Any]:
    """Return the arguments of the httpx request that asks for a token."""
    assert client.token_url and client.client_id is not None and client.client_secret is not None
    return {
        "method": "POST",
        "url": client.token_url,
        "data": {"grant_type": "client_credentials"} | ({"scope": client.scope} if client.scope else {}),
        "auth": (quote_plus(client.client_id), quote_plus(client.client_secret.get_secret_value())),
    }


def token_in(reply: bytes) -> Token | None:
    try:
        return msgspec.json.decode(reply, type=Token, strict=False)
    except msgspec.DecodeError:
        return None
