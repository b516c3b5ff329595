"""Early warning. Written by `lector risk train`, the risk job and the teacher's page."""

from sqlalchemy import Float, Index, Integer, LargeBinary, Text

from lector.connector.store.schema.base import key, keyed, optional, required

# The model that was learnt from each course, as JSON.
risk_models = keyed("risk_models", key("course"), required("model", LargeBinary), required("trained_us"))

# The service's last score of each student. `since_us` is when the status became what it is. The last
# statement, if there is one, has `revision` and emitted `told_status` and `told_probability` in `told_week`.
risk_scores = keyed(
    "risk_scores",
    key("course"),
    key("learner"),
    required("status", Text),
    required("since_us"),
    required("revision", Integer),
    optional("told_status", Text),
    optional("told_probability", Float),
    optional("told_week", Integer),
    Index("risk_scores_learner", "learner"),
)

# A teacher's notes on a student. `id` is a digest, so that a form sent twice adds one row.
# `rank` is the student's in the whole class at that time. They are off the list until `until_us`.
contacts = keyed(
    "contacts",
    key("course"),
    key("learner"),
    key("id", Text),
    required("kind", Text),
    required("note", Text),
    optional("rank", Integer),
    required("made_us"),
    required("until_us"),
)
