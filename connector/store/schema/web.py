"""What the processes of `lector serve` share."""

from sqlalchemy import Boolean, Text

from lector.connector.store.schema.base import key, keyed, optional, required

# The secret that signs sessions and links, and the LTI tool's private key.
web_keys = keyed("web_keys", key("name", Text), required("value", Text))

# The nonces of LTI launches that were let in, for as long as they would be valid.
launches = keyed("launches", key("nonce", Text), required("expires_us"))

# Teachers' choices of topics that are not applied yet, and why the last try failed.
topic_requests = keyed(
    "topic_requests",
    key("course"),
    required("asked_us"),
    required("restate", Boolean),
    optional("error", Text),
)
