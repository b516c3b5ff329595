"""Moodle's names and rules for decks."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("decks", sa.Column("title", sa.Text(), nullable=True))
    op.add_column("decks", sa.Column("section", sa.Text(), nullable=True))
