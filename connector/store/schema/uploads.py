"""Courses that were launched from a platform, their uploads, and the decks that their links open."""

from sqlalchemy import JSON, Boolean, Index, Text

from lector.connector.store.schema.base import key, keyed, numbered, optional, required

# What the last launch said of a course. `address` is our IRI for the platform's course, and `ancestors`
# are the addresses that it was copied from, the nearest first. `alone` means no other source lists it.
launched_courses = keyed(
    "launched_courses",
    key("address", Text),
    required("course"),
    required("platform"),
    required("title", Text),
    optional("start_us"),
    optional("end_us"),
    required("roster_url", Text),
    required("ancestors", JSON),
    required("alone", Boolean),
    required("inherited", Boolean),
    optional("roster_asked_us"),
    Index("launched_courses_course", "course"),
)

# Each course source that the service has ever listed, and whether it still does.
followed_sources = keyed("followed_sources", key("origin", Text), required("followed", Boolean))

# A course's copy has rows of its own, with the same `key` and another `iri`. A removed upload has no `file`.
uploads = numbered(
    "uploads",
    required("address", Text),
    required("key", Text),
    required("iri", Text),
    required("name", Text),
    required("title", Text),
    optional("file", Text),
    required("modified_us"),
    Index("uploads_address", "address", "key", unique=True),
)

# The files of replaced and removed uploads, until nothing needs them and they are deleted.
retired_files = keyed("retired_files", key("file", Text))

# The key of the deck that a link opens in a copy of its course. `link` is the link's digest.
pinned_links = keyed("pinned_links", key("address", Text), key("link", Text), required("deck", Text))
