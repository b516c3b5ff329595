"""Uploads, links to decks, and courses that a launch set up."""

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    pass
