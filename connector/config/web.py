"""The `[web]` group of settings."""

from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from lector.adapters.lti.settings import WebUrl
from lector.scoring.settings_base import SettingsGroup


class WebSettings(SettingsGroup):
    """How `lector serve` is reached, and whom it lets in for how long."""

    url: WebUrl | None = Field(
        None, description="The address that browsers use, such as https://lector.example.org; LTI needs it."
    )
    host: str = Field("127.0.0.1", description="The address on which the pages are served.")
    port: int = Field(8000, ge=1, le=65535, description="The port on which the pages are served.")
    certificate: Path | None = Field(
        None, description="A PEM certificate chain, to serve HTTPS without a proxy."
    )
    private_key: Path | None = Field(None, description="That certificate's key, unless its file holds it.")
    trusted_proxies: tuple[str, ...] = Field(
        ("127.0.0.1",), description="Addresses or networks whose X-Forwarded-For header is believed."
    )
    session_hours: float = Field(12, gt=0, le=720, description="How long a launch or an opened link lasts.")
    requests_per_minute: int = Field(600, ge=1, description="The most requests of one person in a minute.")
    entries_per_minute: int = Field(
        6000,
        ge=1,
        description="The most sign-in requests from one address in a minute; a launch takes three.",
    )
    trust_moodle_s: float = Field(
        1800, gt=0, description="Students get no deck of a Moodle course that was last seen longer ago."
    )
    stages: bool = Field(
        True, description="Also refresh, derive and publish; false leaves that to `lector run`."
    )

    @field_validator("url")
    @classmethod
    def _whole_host(cls, url: str | None) -> str | None:
        parts = urlsplit(url or "")
        if parts.path.strip("/") or parts.query or parts.fragment:
            raise ValueError("must have no path: the pages need a host name or a port of their own")
        return url and f"{parts.scheme}://{parts.netloc}"

    @model_validator(mode="after")
    def _certificate_for_key(self) -> Self:
        if self.private_key and not self.certificate:
            raise ValueError("`private_key` needs `certificate`")
        return self

    def on_port(self, port: int | None) -> Self:
        return self.model_copy(update={"port": port or self.port})

    @property
    def address(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        scheme = "https" if self.certificate else "http"
        return self.url or f"{scheme}://{f'[{host}]' if ':' in host else host}:{self.port}"

    @property
    def secure(self) -> bool:
        return self.address.startswith("https:")
