"""The settings of an LRS, as a sink and as an event source."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, FilePath, SecretStr, model_validator

from lector.adapters.oauth import check_complete
from lector.adapters.web_address import WebAddress
from lector.scoring.settings_base import SettingsGroup


def _endpoint(value: str) -> str:
    if "?" in value or "#" in value:
        raise ValueError("the xAPI endpoint has no query or fragment, such as https://lrs.example.org/xapi")
    return value.rstrip("/").removesuffix("/statements")


class LrsSettings(SettingsGroup):
    url: Annotated[WebAddress, AfterValidator(_endpoint)] | None = Field(
        None, description="The xAPI endpoint, such as https://lrs.example.org/xapi; without it, none is used."
    )
    username: str | None = Field(None, description="The user name or key, for Basic authentication.")
    password: SecretStr | None = Field(None, description="The password or secret, for Basic authentication.")
    token_url: WebAddress | None = Field(
        None, description="The token endpoint, for OAuth2 client credentials."
    )
    client_id: str | None = Field(None, description="The OAuth2 client's id.")
    client_secret: SecretStr | None = Field(None, description="The OAuth2 client's secret.")
    scope: str | None = Field(None, description="The OAuth2 scopes to ask for, separated by spaces.")
    ca_file: FilePath | None = Field(
        None, description="PEM file of the authority that signed the LRS's certificate, if a private one."
    )
    timeout_s: float = Field(30, gt=0, description="How long to wait for the LRS's answer.")
    batch_size: int = Field(500, ge=1, le=1000, description="The most statements in one request or page.")

    @model_validator(mode="after")
    def _one_kind_of_credentials(self) -> Self:
        basic = [self.username, self.password]
        if basic.count(None) == 1:
            raise ValueError("give both username and password, or neither")
        check_complete(self)
        if self.username is not None and self.token_url:
            raise ValueError("give either username and password, or the OAuth2 settings")
        return self


class LrsSinkSettings(LrsSettings):
    concurrent_requests: int = Field(
        8, ge=1, le=32, description="The most requests that are sent to the LRS at the same time."
    )


class LrsSourceSettings(LrsSettings):
    poll_interval_s: float = Field(30, gt=0, description="How long to wait between polls.")
    overlap_s: float = Field(
        300, ge=0, description="How far each poll reaches back before the last, for statements stored slowly."
    )
    sweep_interval_s: float = Field(
        3600, gt=0, description="How often to look for late statements, on an LRS that filters by timestamp."
    )
    look_back_days: float = Field(
        7,
        ge=0,
        le=36500,
        description="How far back the first poll and each search for late statements reach.",
    )
