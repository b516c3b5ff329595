"""The week of each deck's section, and a count of each roster's changes."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("decks", sa.Column("week", sa.Integer()))
    op.add_column("rosters", sa.Column("revision", sa.BigInteger()))
