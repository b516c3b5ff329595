"""Courses, their decks, and the versions of their matrices. Written by the refresh stage."""

from sqlalchemy import JSON, Boolean, Float, Index, Integer, LargeBinary, Table, Text

from lector.connector.store.schema.base import key, keyed, metadata, numbered, optional, required

courses = numbered(
    "courses",
    required("iri", Text),
    required("title", Text),
    optional("language", Text),
    required("ids", JSON),
    required("calendar", LargeBinary),
    # The choices in the course's own settings, and those made on the teacher's page.
    required("choices", JSON),
    optional("teacher_choices", JSON),
    # The newest version, and the one whose topics and calendar were applied to all before it.
    required("version", Integer),
    required("restated", Integer),
    Index("courses_iri", "iri", unique=True),
)

# One row for each course source. `seen_us` is the last scan that found `fingerprint`.
origins = keyed(
    "origins",
    key("origin", Text),
    optional("course"),
    optional("fingerprint", Text),
    optional("seen_us"),
    optional("error", Text),
    required("warnings", JSON),
)

# For a course whose platform can hide decks: when it last said what `decks` holds, with a digest of that;
# when a visitor last asked for it to be kept current; and when a worker last set out to ask.
confirmations = keyed(
    "confirmations",
    key("course"),
    required("confirmed_us"),
    required("digest", Text),
    required("wanted_us"),
    required("tried_us"),
)

# A deleted deck keeps its row, without a position. `last_slide` is the highest slide number given out.
decks = numbered(
    "decks",
    required("course"),
    required("key", Text),
    required("name", Text),
    required("ids", JSON),
    optional("position", Integer),
    required("path", Text),
    required("fingerprint", Text),
    required("withheld", Boolean),
    optional("warning", Text),
    required("last_slide", Integer),
    optional("title", Text),
    optional("section", Text),
    optional("availability", JSON),
    optional("withheld_cause", Text),
    optional("markdown", Text),
    optional("week", Integer),
    Index("decks_course", "course", "key", unique=True),
)

versions = Table(
    "versions",
    metadata,
    key("course"),
    key("number", Integer),
    required("start_us"),
    required("built_us"),
    required("calendar", LargeBinary),
    required("holdings", LargeBinary),
    # A digest of the slides, and the model configuration that turns them into a matrix.
    required("content", Text),
    required("recipe", Text),
    required("method", Text),
    # [topic, score, spellings], best first.
    required("topics", JSON),
)

# One deck in one matrix version.
editions = Table(
    "editions",
    metadata,
    key("deck"),
    key("version", Integer),
    required("text", Text),
    required("edition", LargeBinary),
)

texts = Table("texts", metadata, key("digest", Text), required("revisions", LargeBinary))

# `phrase` stays while decks change, since exports name a topic by it; `newest_phrase` waits for a restate.
topics = numbered(
    "topics",
    required("course"),
    required("key", Text),
    required("phrase", Text),
    required("language", Text),
    required("newest_phrase", Text),
    Index("topics_course", "course", "key", unique=True),
)

# The units of a deck, from this matrix version until the deck's next row, with the marks in its file.
outlines = Table(
    "outlines",
    metadata,
    key("deck"),
    key("version", Integer),
    required("outline", LargeBinary),
    required("sections", LargeBinary),
)

# `deck` and `name` are the last that a unit had. One that a restore found only in a sink has no deck.
units = numbered(
    "units",
    required("course"),
    required("iri", Text),
    optional("deck"),
    required("name", Text),
    Index("units_course", "course", "iri", unique=True),
)

members = keyed(
    "members",
    key("course"),
    key("learner"),
    required("teacher", Boolean),
    required("name", Text),
    required("groups", JSON),
    optional("score", Float),
    optional("group_ids", JSON),
    optional("non_editing", Boolean),
    Index("members_learner", "learner"),
)

# Courses whose past is to be restated, once the teacher's choices of topics are in force.
recounts = keyed("recounts", key("course"), required("asked_us"))
