"""What erasing a learner and restoring a backup need."""

from sqlalchemy import Index, Integer, LargeBinary, SmallInteger, Text

from lector.connector.store.schema.base import key, keyed, optional

# A keyed hash of each identifier and name of the learners who were erased.
forgotten = keyed("forgotten", key("digest", LargeBinary))

# The statements that each sink was found to hold; empty unless a restore is under way. A topic statement
# has its series. A void has a `target`, and is given that one's series.
sightings = keyed(
    "sightings",
    key("uuid", Text),
    key("sink", Text),
    optional("target", Text),
    optional("course"),
    optional("day", Integer),
    optional("learner"),
    optional("topic"),
    optional("in_class", SmallInteger),
    optional("body", LargeBinary),
    Index("sightings_cell", "course", "day", "learner"),
    Index("sightings_target", "target"),
)
