"""The statements that we write, and which sinks still lack them."""

from sqlalchemy import Index, Integer, LargeBinary, SmallInteger, Table, Text

from lector.connector.store.schema.base import key, keyed, metadata, numbered, optional, required

# What was last emitted of each series, in hundredths of a second: its last total, and the sum of the
# durations of its statements that are not voided. `spelling` is its actor, if not the canonical identifier.
# Here and in `statements`, a series by unit has the unit's number, negated, as its `topic`.
series = keyed(
    "series",
    key("course"),
    key("day", Integer),
    key("learner"),
    key("topic"),
    key("in_class", SmallInteger),
    required("revision", Integer),
    required("total_cs"),
    required("durations_cs"),
    optional("spelling", Text),
)

# `live` is 1 for a series' statement that has not been voided. A row with `only_sink` goes to no other sink.
# In a row with a `form`, `body` is only the values that fill it. An old row may have lost its body.
statements = numbered(
    "statements",
    required("uuid", Text),
    required("course"),
    required("day", Integer),
    required("learner"),
    required("topic"),
    required("in_class", SmallInteger),
    required("live", SmallInteger),
    required("made_us"),
    required("read_us"),
    optional("body", LargeBinary),
    optional("only_sink", Text),
    optional("duration_cs", Integer),
    optional("form"),
    optional("actor"),
    Index("statements_series", "course", "day", "learner"),
)

# The text that statements share, under its hash.
statement_forms = Table("statement_forms", metadata, key("id"), required("text", LargeBinary))
statement_actors = keyed("statement_actors", key("learner"), key("id"), required("text", LargeBinary))

sinks = keyed("sinks", key("name", Text), optional("error", Text), optional("sent_us"))

# A row goes when its sink has the statement. A cursor would skip rows that were committed late.
# `course` is the statement's, so that courses can take turns.
deliveries = keyed(
    "deliveries",
    key("sink", Text),
    key("statement"),
    required("course"),
    Index("deliveries_course", "sink", "course", "statement"),
)

refusals = keyed("refusals", key("sink", Text), key("statement"), required("reason", Text))
