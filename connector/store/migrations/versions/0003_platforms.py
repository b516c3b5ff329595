"""Registered LTI platforms."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "platforms",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("issuer", sa.Text(), nullable=False),
        sa.Column("client_id", sa.Text(), nullable=False),
        sa.Column("deployment_ids", sa.JSON(), nullable=False),
        sa.Column("keyset_url", sa.Text(), nullable=False),
        sa.Column("authentication_url", sa.Text(), nullable=False),
        sa.Column("token_url", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("is_moodle", sa.Boolean(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "registration_secrets",
        sa.Column("digest", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("expires_us", sa.BigInteger(), nullable=False),
        sa.Column("busy_until_us", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "frame_origins",
        sa.Column("course", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("origin", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("platform", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("course", "origin", "platform"),
        sqlite_with_rowid=False,
    )
