"""What the reader shows of each deck, and where a learner stopped."""

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    pass
