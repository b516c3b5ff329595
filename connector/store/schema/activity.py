"""What is kept of statements that are not about reading, and of the gradebook."""

from sqlalchemy import Boolean, Float, Index, Integer, LargeBinary, Text

from lector.connector.store.schema.base import key, keyed, numbered, optional, required

# One row for each statement. `id` is a hash of its id, and `context` is 0 where it names no course.
# `activity` is a hash of what it is about: negative for a material, and 0 where it counts as no activity.
# A void leaves a row with learner 0 in its target's place.
actions = keyed(
    "actions",
    key("utc_day", Integer),
    key("learner"),
    key("id"),
    required("time_us"),
    required("context"),
    required("activity", Integer),
    Index("actions_id", "id", unique=True),
)

# The ids by which statements name their course, one to a line. They are matched to courses when asked for.
contexts = numbered(
    "contexts",
    required("digest", LargeBinary),
    required("names", Text),
    Index("contexts_digest", "digest", unique=True),
)

# Whose actions have each context.
context_learners = keyed("context_learners", key("context"), key("learner"))

# The days whose actions are in their waiting period, with each day on which some of them came.
arrivals = keyed("arrivals", key("utc_day", Integer), key("came_day", Integer))

# The counts of finalised days.
activity_days = keyed(
    "activity_days",
    key("course"),
    key("day", Integer),
    key("learner"),
    key("utc_day", Integer),
    required("actions", Integer),
)

# A task or a question has one row for each wording that statements gave it.
tasks = numbered(
    "tasks",
    required("digest", LargeBinary),
    required("context"),
    required("iri", Text),
    required("name", Text),
    Index("tasks_digest", "digest", unique=True),
    Index("tasks_context", "context"),
)

questions = numbered(
    "questions",
    required("digest", LargeBinary),
    required("task"),
    required("iri", Text),
    required("name", Text),
    required("text", Text),
    Index("questions_digest", "digest", unique=True),
    Index("questions_task", "task"),
)

# Hand-ins, marks and answers. `id` is a hash of the statement's id and content. `action` is the id of its
# row in `actions`, and null once its day is finalised. `partial` says that it is of one question alone.
results = keyed(
    "results",
    key("task"),
    key("learner"),
    key("time_us"),
    key("id"),
    optional("action"),
    required("handed_in", Boolean),
    optional("score", Float),
    optional("success", Boolean),
    optional("question"),
    required("partial", Boolean),
    Index("results_time", "time_us"),
)

# What a platform's gradebook lists. Written by the refresh stage.
graded_tasks = keyed(
    "graded_tasks", key("course"), key("iri", Text), required("name", Text), optional("due_us")
)

gradebook = keyed(
    "gradebook",
    key("course"),
    key("iri", Text),
    key("learner"),
    optional("handed_in_us"),
    optional("marked_us"),
    optional("score", Float),
)
