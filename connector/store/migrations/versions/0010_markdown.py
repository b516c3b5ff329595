"""The tool that a course's description names for a Markdown deck."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("decks", sa.Column("markdown", sa.Text()))
