"""Uploads, links to decks, and courses that a launch set up."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "launched_courses",
        sa.Column("address", sa.Text(), primary_key=True),
        sa.Column("course", sa.BigInteger(), nullable=False),
        sa.Column("platform", sa.BigInteger(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("start_us", sa.BigInteger(), nullable=True),
        sa.Column("end_us", sa.BigInteger(), nullable=True),
        sa.Column("roster_url", sa.Text(), nullable=False),
        sa.Column("ancestors", sa.JSON(), nullable=False),
        sa.Column("alone", sa.Boolean(), nullable=False),
        sa.Column("inherited", sa.Boolean(), nullable=False),
        sa.Column("roster_asked_us", sa.BigInteger(), nullable=True),
        sqlite_with_rowid=False,
    )
    op.create_index("launched_courses_course", "launched_courses", ["course"])
    op.create_table(
        "followed_sources",
        sa.Column("origin", sa.Text(), primary_key=True),
        sa.Column("followed", sa.Boolean(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "uploads",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("iri", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("file", sa.Text(), nullable=True),
        sa.Column("modified_us", sa.BigInteger(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("uploads_address", "uploads", ["address", "key"], unique=True)
    op.create_table("retired_files", sa.Column("file", sa.Text(), primary_key=True), sqlite_with_rowid=False)
    op.create_table(
        "pinned_links",
        sa.Column("address", sa.Text(), primary_key=True),
        sa.Column("link", sa.Text(), primary_key=True),
        sa.Column("deck", sa.Text(), nullable=False),
        sqlite_with_rowid=False,
    )
