"""How the sources spell each identifier. A series that has begun gets none, and so keeps its actor."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "spellings",
        sa.Column("learner", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("reading", sa.Boolean(), nullable=False),
        sa.Column("time_us", sa.BigInteger(), nullable=False),
        sa.Column("spelling", sa.Text(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.add_column("series", sa.Column("spelling", sa.Text()))
