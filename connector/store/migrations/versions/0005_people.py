"""Sign-ins, and what rosters and launches say about people."""

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    pass
