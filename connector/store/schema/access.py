"""Keys, launches and tokens. Written by the `access` package."""

from sqlalchemy import JSON, Index, Text

from lector.connector.store.schema.base import key, keyed, optional, required

# The secret that signs sessions and links, and the LTI tool's private key.
web_keys = keyed("web_keys", key("name", Text), required("value", Text))

# The nonces of LTI launches that were let in, for as long as they would be valid.
launches = keyed("launches", key("nonce", Text), required("expires_us"))

# `digest` is the token's SHA-256. `courses` are IRIs, or null for all courses.
api_tokens = keyed(
    "api_tokens",
    key("name", Text),
    required("digest", Text),
    optional("courses", JSON),
    required("made_us"),
    Index("api_tokens_digest", "digest", unique=True),
)
