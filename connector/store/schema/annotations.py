"""What learners have marked on slides, in the built-in reader and in BookRoll."""

from sqlalchemy import Boolean, Index, LargeBinary, SmallInteger, Text

from lector.connector.store.schema.base import key, keyed, required

# `learner` is the identifier that was signed in, and `id` is a UUID that the browser chose.
# `prefix` and `suffix` are the text around a highlight's `quote`. `emitted` says that a statement went out.
annotations = keyed(
    "annotations",
    key("course"),
    key("learner"),
    key("id", Text),
    required("deck"),
    required("slide"),
    required("kind", Text),
    required("quote", Text),
    required("prefix", Text),
    required("suffix", Text),
    required("note", Text),
    required("made_us"),
    required("changed_us"),
    required("emitted", Boolean),
    Index("annotations_deck", "deck", "kind"),
)

# BookRoll's "difficult" markers. `change` is 1 where one was added, and -1 where one was deleted.
# `event` is the id of the row in `events`.
markers = keyed(
    "markers",
    key("material"),
    key("learner"),
    key("time_us"),
    key("page"),
    key("event", LargeBinary),
    key("change", SmallInteger),
    Index("markers_time", "time_us"),
)
