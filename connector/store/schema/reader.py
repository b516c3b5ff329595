"""What the reader shows of each deck, who may download it, and where each learner stopped."""

from sqlalchemy import Index, Integer, Text

from lector.connector.store.schema.base import key, keyed, optional, required

# The file that gave each deck revision, with the fingerprint that its deck had then.
# `replaced_us` is when the deck got another revision.
deck_files = keyed(
    "deck_files",
    key("deck"),
    key("revision", Integer),
    required("digest", Text),
    required("suffix", Text),
    required("fingerprint", Text),
    optional("replaced_us"),
)

downloadable_decks = keyed("downloadable_decks", key("deck"))

downloads = keyed(
    "downloads", key("deck"), key("learner"), key("utc_day", Integer), Index("downloads_learner", "learner")
)

# `page` counts in the deck revision whose text has the digest `text`.
last_slides = keyed(
    "last_slides",
    key("learner"),
    key("course"),
    key("deck_key", Text),
    required("text", Text),
    required("page", Integer),
    required("time_us"),
)
