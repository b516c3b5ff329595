"""Turns our settings into kafka-python's, and its failures into our error messages."""

import ssl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from kafka import KafkaClient, errors

from lector.adapters.kafka.settings import KafkaSettings
from lector.adapters.kafka.tokens import TokenProvider
from lector.scoring.errors import LectorError, UsageError

_CREDENTIALS = "Check sasl_mechanism, and the username and password or the OAuth2 client's scope."
_REMEDIES = {
    errors.SaslAuthenticationFailedError: _CREDENTIALS,
    errors.UnsupportedSaslMechanismError: _CREDENTIALS,
    errors.IllegalSaslStateError: "This port takes no SASL: leave out username and password.",
    errors.TopicAuthorizationFailedError: "Give this user the right to describe and use the topic.",
    errors.GroupAuthorizationFailedError: "Give this user the right to read in the consumer group.",
    errors.InvalidSessionTimeoutError: "Set session_timeout_s within the broker's limits.",
    errors.MessageSizeTooLargeError: "Raise the topic's max.message.bytes.",
}


def client_options(settings: KafkaSettings) -> dict[str, Any]:
    # With no servers, the client would try localhost.
    if not settings.servers:
        raise UsageError("No Kafka broker is set. Set servers under [kafka], such as kafka.example.org:9092.")
    transport = "SSL" if settings.tls else "PLAINTEXT"
    options = {
        "bootstrap_servers": list(settings.servers),
        "client_id": "lector",
        "security_protocol": f"SASL_{transport}" if settings.password or settings.token_url else transport,
        "sasl_mechanism": settings.sasl_mechanism,
        "ssl_context": _tls_context(settings) if settings.tls else None,
        "request_timeout_ms": int(settings.timeout_s * 1000),
        # Waiting longer for a first contact would hold up a stop.
        "api_version_auto_timeout_ms": int(min(settings.timeout_s, 5) * 1000),
        "reconnect_backoff_max_ms": 2000,
        "receive_message_max_bytes": 100 * 2**20,
        "metadata_max_age_ms": 30_000,
    }
    if settings.token_url:
        options["sasl_oauth_token_provider"] = TokenProvider(settings)
    if settings.password:
        options["sasl_plain_username"] = settings.username
        options["sasl_plain_password"] = settings.password.get_secret_value()
    return options


@contextmanager
def explained(settings: KafkaSettings) -> Iterator[None]:
    """Turn the client's errors into a LectorError with the remedy."""
    try:
        yield
    except (errors.KafkaError, OSError) as error:
        cause = str(error) if isinstance(error, OSError) else type(error).__name__
        remedy = _REMEDIES.get(type(error)) or _connection_remedy(settings)
        raise LectorError(f"Kafka at {', '.join(settings.servers)} failed ({cause}). {remedy}") from error


def partition_counts(settings: KafkaSettings) -> dict[str, int]:
    """Return the topics that we may see. Unlike the consumer's own look-up, it has a timeout."""
    with explained(settings), closing(KafkaClient(**client_options(settings))) as client:
        client.cluster.need_all_topic_metadata = True
        deadline = time.monotonic() + settings.timeout_s
        while True:
            update = client.cluster.request_update()
            client.poll(future=update, timeout_ms=200)
            if update.succeeded():
                return {
                    name: len(client.cluster.partitions_for_topic(name)) for name in client.cluster.topics()
                }
            if time.monotonic() > deadline:
                raise errors.KafkaTimeoutError


def missing_topic(name: str) -> str:
    return f"Kafka has no topic {name}, or this user may not see it. Create it, or correct its name."


def _connection_remedy(settings: KafkaSettings) -> str:
    security = (
        "ca_file, cert_file and that the port takes TLS" if settings.tls else "whether the port needs tls"
    )
    signs_in = settings.password or settings.token_url
    credentials = _CREDENTIALS if signs_in else "It may also need a username and password."
    return f"Check that the broker is up at that address, and {security}. {credentials}"


def _tls_context(settings: KafkaSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
        if settings.cert_file:
            # With no password at all, OpenSSL would prompt on the terminal.
            password = settings.key_password.get_secret_value() if settings.key_password else ""
            context.load_cert_chain(settings.cert_file, settings.key_file, password)
    except OSError as error:
        raise UsageError(
            f"Kafka's ca_file, cert_file and key_file must be PEM files, and key_password must fit: {error}"
        ) from error
    return context
