"""Moodle's names and rules for decks."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("decks", sa.Column("title", sa.Text(), nullable=True))
    op.add_column("decks", sa.Column("section", sa.Text(), nullable=True))
    op.add_column("decks", sa.Column("availability", sa.JSON(), nullable=True))
    op.add_column("decks", sa.Column("withheld_cause", sa.Text(), nullable=True))
    op.create_table(
        "confirmations",
        sa.Column("course", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("confirmed_us", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("wanted_us", sa.BigInteger(), nullable=False),
        sa.Column("tried_us", sa.BigInteger(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.execute(
        "INSERT INTO confirmations (course, confirmed_us, digest, wanted_us, tried_us) "
        "SELECT course, COALESCE(MAX(seen_us), 0), '', 0, 0 FROM origins "
        "WHERE course IS NOT NULL AND origin LIKE '%/course/view.php?id=%' GROUP BY course"
    )
