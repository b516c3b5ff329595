"""Where each quiz question is taught, and which quizzes students may see their results of."""

from sqlalchemy import Boolean

from lector.connector.store.schema.base import key, keyed, optional, required

# `question` is a hash of the ids of the quiz and the question, and `quiz` one of the quiz's id. None of these
# tables holds a text or a learner, so they outlast the retention of the answers.

# What the model found. `basis` is a hash of the matrix version and the question's text. `deck` is null where
# nothing fits, and a match that is not `sure` is left open.
question_matches = keyed(
    "question_matches",
    key("course"),
    key("question"),
    required("basis"),
    optional("deck"),
    optional("slide"),
    optional("topic"),
    required("sure", Boolean),
)

# What a teacher chose instead. `unit` is null for no unit, and `slide` finds a unit after a join.
question_choices = keyed(
    "question_choices",
    key("course"),
    key("question"),
    optional("unit"),
    optional("deck"),
    optional("slide"),
    optional("topic"),
)

released_quizzes = keyed("released_quizzes", key("course"), key("quiz"))
