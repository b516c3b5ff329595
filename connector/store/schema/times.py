"""Slide times and topic times. Written by the derive stage.

`day` is the course's local day. `in_class` is 1, 0, or -1 where lecture times are not known.
"""

from sqlalchemy import Index, Integer, SmallInteger, Text, text

from lector.connector.store.schema.base import key, keyed, required

# Where the time of each learner-day went, by material. Course 0 is unmatched reading.
# `named` is 1 where the statements named the course in which the deck was found.
readings = keyed(
    "readings",
    key("utc_day", Integer),
    key("learner"),
    key("material"),
    key("course"),
    key("day", Integer),
    required("named", SmallInteger),
    required("time_us"),
    Index("readings_material", "material", "utc_day"),
    Index(
        "readings_waiting",
        "course",
        "material",
        sqlite_where=text("course = 0"),
        postgresql_where=text("course = 0"),
    ),
)

# `slide` is negative for a page that the deck does not have; `version` is the matrix that shares it out.
slide_times = keyed(
    "slide_times",
    key("course"),
    key("day", Integer),
    key("learner"),
    key("utc_day", Integer),
    key("deck"),
    key("slide"),
    key("in_class", SmallInteger),
    key("version", Integer),
    required("time_us"),
    required("visits", Integer),
    required("end_us"),
    Index(
        "slide_times_past_end",
        *("deck", "slide", "time_us"),
        sqlite_where=text("slide < 0"),
        postgresql_where=text("slide < 0"),
    ),
)

# One row for each series; topic 0 is unassigned time. A total that falls to zero keeps its row.
topic_times = keyed(
    "topic_times",
    key("course"),
    key("day", Integer),
    key("learner"),
    key("topic"),
    key("in_class", SmallInteger),
    required("time_us"),
    required("end_us"),
    required("version", Integer),
)

# `change` rises in the order of commits, so that it can serve as a cursor.
changes = keyed(
    "changes",
    key("course"),
    key("day", Integer),
    key("learner"),
    required("change"),
    Index("changes_order", "course", "change"),
)

# Changes that no statement has emitted yet.
pending = keyed("pending", key("learner"), key("course"), key("day", Integer), required("due_us"))

rules = keyed("rules", key("start_us"), required("rule", Text))
