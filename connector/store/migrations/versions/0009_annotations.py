"""Annotations, and BookRoll's "difficult" markers."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "annotations",
        sa.Column("course", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("learner", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("deck", sa.BigInteger(), nullable=False),
        sa.Column("slide", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("quote", sa.Text(), nullable=False),
        sa.Column("prefix", sa.Text(), nullable=False),
        sa.Column("suffix", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("made_us", sa.BigInteger(), nullable=False),
        sa.Column("changed_us", sa.BigInteger(), nullable=False),
        sa.Column("emitted", sa.Boolean(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("annotations_deck", "annotations", ["deck", "kind"])
    op.create_table(
        "markers",
        sa.Column("material", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("learner", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("time_us", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("page", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("event", sa.LargeBinary(), primary_key=True),
        sa.Column("change", sa.SmallInteger(), primary_key=True, autoincrement=False),
        sqlite_with_rowid=False,
    )
    op.create_index("markers_time", "markers", ["time_us"])
