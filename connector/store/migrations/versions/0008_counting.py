"""The deck revision that the built-in reader showed."""

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    pass
