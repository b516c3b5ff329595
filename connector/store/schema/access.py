"""What the processes of `lector serve` share."""

from sqlalchemy import Text

from lector.connector.store.schema.base import key, keyed, required

# The secret that signs sessions and links, and the LTI tool's private key.
web_keys = keyed("web_keys", key("name", Text), required("value", Text))

# The nonces of LTI launches that were let in, for as long as they would be valid.
launches = keyed("launches", key("nonce", Text), required("expires_us"))

# Courses whose past is to be restated, once the teacher's choices of topics are in force.
recounts = keyed("recounts", key("course"), required("asked_us"))
