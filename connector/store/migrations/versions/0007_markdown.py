"""The tool that a course's description names for a Markdown deck."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("decks", sa.Column("markdown", sa.Text()))
