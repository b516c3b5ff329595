"""What came in. Written by the ingest stage."""

from sqlalchemy import Boolean, Index, Integer, LargeBinary, SmallInteger, Text

from lector.connector.store.schema.base import key, keyed, numbered, optional, required

# One row for each identifier. `canonical` is the row of the learner that it belongs to; it is up to
# date where `linked` is true. `hashed` is the mbox_sha1sum form of an e-mail address.
# `erasing` is true between the two transactions of `lector forget`.
learners = numbered(
    "learners",
    required("key", Text),
    optional("hashed", Text),
    optional("canonical"),
    required("linked", Boolean),
    optional("erasing", Boolean),
    Index("learners_key", "key", unique=True),
    Index("learners_hashed", "hashed"),
    Index("learners_canonical", "canonical"),
    Index("learners_linked", "linked", "id"),
)

# How each identifier was spelt in its newest reading, or else in its newest other statement.
spellings = keyed(
    "spellings", key("learner"), required("reading", Boolean), required("time_us"), required("spelling", Text)
)

aliases = keyed("aliases", key("alias", Text), required("learner", Text))

# The user names that launches and rosters gave for each account. Both columns hold identifiers.
usernames = keyed(
    "usernames",
    key("account", Text),
    key("username", Text),
    required("latest", Boolean),
    Index("usernames_username", "username"),
)

materials = numbered(
    "materials",
    required("digest", LargeBinary),
    required("iri", Text),
    required("course", Text),
    required("revision", Text),
    required("closes", Boolean),
    required("pages_by_id", Boolean),
    required("name", Text),
    Index("materials_digest", "digest", unique=True),
    Index("materials_iri", "iri"),
    Index("materials_name", "name"),
    Index("materials_course", "course"),
)

# Materials whose statements name a course, and which an earlier release counted in a course without that id.
loose_matches = keyed("loose_matches", key("material"), key("course"))

# Files opened outside the reader. `event` is the id of the statement's row in `events`. It is empty
# once that row has been deleted for its age, and `time_us` is then the start of the UTC day.
file_views = keyed(
    "file_views",
    key("material"),
    key("learner"),
    key("time_us"),
    key("event", LargeBinary),
    Index("file_views_time", "time_us"),
)

# The day leads the key, so that new events land together however long the history is.
# A void that comes before its target leaves a voided row with learner 0.
events = keyed(
    "events",
    key("utc_day", Integer),
    key("learner"),
    key("time_us"),
    key("id", LargeBinary),
    required("operation", SmallInteger),
    optional("material"),
    optional("page_left"),
    optional("page_shown"),
    optional("duration_us"),
    required("voided", SmallInteger),
    Index("events_id", "id", unique=True),
)

# Learner-days to derive again: since when, and when a closing event last arrived for them.
dirty = keyed("dirty", key("learner"), key("utc_day", Integer), required("since_us"), optional("closed_us"))

# The days on which an identifier has too many reading events for any of them to count.
set_aside = keyed("set_aside", key("learner"), key("utc_day", Integer), required("events"))

rejects = numbered(
    "rejects",
    required("digest", LargeBinary),
    required("received_us"),
    required("source", Text),
    required("reason", Text),
    required("record", LargeBinary),
    # The time that stands in for a missing time stamp when the record is tried again.
    optional("fallback_us"),
    Index("rejects_digest", "digest", unique=True),
)

offsets = keyed("offsets", key("topic", Text), key("part", Integer), required("next"))

# Offset gaps: where reading a partition did not go on at `from_offset` but at `to_offset`, and why.
gaps = keyed(
    "gaps",
    key("topic", Text),
    key("part", Integer),
    key("kind", Text),
    key("from_offset"),
    required("to_offset"),
    required("seen_us"),
)

# One row for each event source. `caught_up_us` is when it last had nothing more;
# `newest_us` is its newest event.
feeds = keyed(
    "feeds",
    key("name", Text),
    optional("cursor", Text),
    required("polled_us"),
    optional("caught_up_us"),
    optional("newest_us"),
)

workers = keyed("workers", key("name", Text), required("seen_us"), required("lag"))
