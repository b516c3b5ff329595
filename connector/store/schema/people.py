"""Sign-ins, and what is known about the people of a course beyond its current roster."""

from sqlalchemy import JSON, Boolean, Index, Text

from lector.connector.store.schema.base import key, keyed, optional, required

# One row for each launch or opened link, until it expires. `learner` is 0 where a link names no person.
# A student's link also has a row with no `browser`, from when it is made.
# `decks` are those that it grants, and `ended` is the reason why it ended early.
sign_ins = keyed(
    "sign_ins",
    key("form_token", Text),
    required("browser", Text),
    required("learner"),
    required("course"),
    required("role", Text),
    required("decks", JSON),
    required("started_us"),
    required("expires_us"),
    optional("ended", Text),
    Index("sign_ins_browser", "browser"),
    Index("sign_ins_learner", "learner"),
    Index("sign_ins_expiry", "expires_us"),
)

# One row for each course that has a roster. `separate_groups` is null where the roster does not say.
# `revision` rises whenever the roster changes anything about the course's people.
rosters = keyed(
    "rosters",
    key("course"),
    required("from_platform", Boolean),
    optional("separate_groups", Boolean),
    optional("revision"),
)

# What each person's last launch said. Later rosters correct `role`. `listed` is true once a roster has
# listed them, and false for a teacher who may launch without being enrolled.
launch_details = keyed(
    "launch_details",
    key("course"),
    key("learner"),
    required("role", Text),
    required("name", Text),
    optional("group_ids", JSON),
    required("administrator", Boolean),
    optional("listed", Boolean),
    required("launched_us"),
    Index("launch_details_learner", "learner"),
)

# Those whom the roster has dropped, until it lists them again or they launch.
departures = keyed(
    "departures",
    key("course"),
    key("learner"),
    required("teacher", Boolean),
    Index("departures_learner", "learner"),
)
