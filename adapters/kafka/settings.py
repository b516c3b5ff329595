"""The `[kafka]` group of settings."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, FilePath, SecretStr, model_validator
from pydantic_settings import NoDecode

from lector.adapters.oauth import check_complete
from lector.adapters.web_address import WebAddress
from lector.scoring.settings_base import SettingsGroup


def _split(value: object) -> object:
    """Parse a list as an environment variable gives it: `a,b` or `["a", "b"]`."""
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"""\s*\[\s*(["'].*)?\]\s*""", value):
        return re.findall(r"""["']([^"']*)["']""", value)
    return value.replace(",", " ").split()


def _server(value: str) -> str:
    parts = re.fullmatch(r"(?:[\w.-]+|\[[\da-fA-F:.]+\])(?::(\d+))?", value)
    if not parts or not 0 < int(parts[1] or 9092) < 65536:
        raise ValueError("a server is host:port with no scheme, such as kafka.example.org:9092")
    return value


def _topic(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", value) or value in (".", ".."):
        raise ValueError("a topic's name has 1 to 249 letters, digits, dots, hyphens or underscores")
    return value


Broker = Annotated[str, AfterValidator(_server)]
TopicName = Annotated[str, AfterValidator(_topic)]


class KafkaSettings(SettingsGroup):
    servers: Annotated[list[Broker], NoDecode, BeforeValidator(_split)] = Field(
        [],
        description="Brokers as host:port, in a list or separated by commas; with none, Kafka is not used.",
    )
    topics: Annotated[list[TopicName], NoDecode, BeforeValidator(_split)] = Field(
        ["xapi"], min_length=1, description="Topics that carry the reading statements."
    )
    group: str = Field("lector", min_length=1, description="The consumer group that all workers share.")
    output_topic: TopicName | None = Field(
        None, description="A topic that also gets our statements, keyed by learner."
    )
    tls: bool = Field(False, description="Encrypt the connection and verify the brokers' certificates.")
    ca_file: FilePath | None = Field(
        None, description="PEM file of the authority that signed the brokers' certificates, if a private one."
    )
    cert_file: FilePath | None = Field(
        None, description="PEM file of our own certificate, for brokers that ask for one."
    )
    key_file: FilePath | None = Field(None, description="PEM file of our certificate's private key.")
    key_password: SecretStr | None = Field(None, description="The private key's password, if it has one.")
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] = Field(
        "PLAIN", description="How we sign in: with a user name and password, or with OAuth2 tokens."
    )
    username: str | None = Field(None, description="The SASL user name, for PLAIN and SCRAM.")
    password: SecretStr | None = Field(None, description="The SASL password.")
    token_url: WebAddress | None = Field(None, description="The token endpoint, for OAUTHBEARER.")
    client_id: str | None = Field(None, description="The OAuth2 client's id.")
    client_secret: SecretStr | None = Field(None, description="The OAuth2 client's secret.")
    scope: str | None = Field(None, description="The OAuth2 scopes to ask for, separated by spaces.")
    sasl_extensions: dict[str, str] = Field(
        {}, description="Names and values that the broker wants with the token, such as logicalCluster."
    )
    session_timeout_s: float = Field(
        45, ge=1, le=1800, description="How long a silent worker keeps its partitions."
    )
    timeout_s: float = Field(15, ge=1, le=600, description="How long to wait for a broker's answer.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.username is None) != (self.password is None):
            raise ValueError("give both username and password, or neither")
        check_complete(self)
        if (self.sasl_mechanism == "OAUTHBEARER") != (self.token_url is not None):
            raise ValueError('sasl_mechanism = "OAUTHBEARER" and token_url need each other')
        if self.token_url and self.username is not None:
            raise ValueError("give either username and password, or the OAuth2 settings")
        if not self.tls and (self.ca_file or self.cert_file):
            raise ValueError("ca_file and cert_file need tls = true")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        if self.output_topic and not self.servers:
            raise ValueError("output_topic needs servers")
        return self
