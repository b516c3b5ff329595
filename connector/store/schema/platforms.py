"""Registered LTI platforms. Written by the `access` package."""

from sqlalchemy import JSON, Boolean, Text

from lector.connector.store.schema.base import key, keyed, numbered, required

# A removed platform keeps its row, so that nobody else can register under its issuer and client id.
platforms = numbered(
    "platforms",
    required("issuer", Text),
    required("client_id", Text),
    required("deployment_ids", JSON),
    required("keyset_url", Text),
    required("authentication_url", Text),
    required("token_url", Text),
    required("origin", Text),
    required("is_moodle", Boolean),
    required("removed", Boolean),
)

# `digest` is the secret's SHA-256. A registration that is under way holds it until `busy_until_us`.
registration_secrets = keyed(
    "registration_secrets", key("digest", Text), required("expires_us"), required("busy_until_us")
)

# The sites from which each course was launched, and which may therefore frame its pages.
frame_origins = keyed("frame_origins", key("course"), key("origin", Text), key("platform"))
