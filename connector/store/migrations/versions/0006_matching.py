"""User names, reading that may be in the wrong course, and files opened outside the reader."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "usernames",
        sa.Column("account", sa.Text(), primary_key=True),
        sa.Column("username", sa.Text(), primary_key=True),
        sa.Column("latest", sa.Boolean(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("usernames_username", "usernames", ["username"])
    op.create_table(
        "file_views",
        sa.Column("material", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("learner", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("time_us", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("event", sa.LargeBinary(), primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_index("file_views_time", "file_views", ["time_us"])
    op.create_table(
        "loose_matches",
        sa.Column("material", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("course", sa.BigInteger(), primary_key=True, autoincrement=False),
        sqlite_with_rowid=False,
    )
    op.execute(
        "INSERT INTO loose_matches (material, course) "
        "SELECT DISTINCT r.material, r.course FROM readings r JOIN materials m ON m.id = r.material "
        "WHERE r.named = 0 AND r.course <> 0 AND m.course <> ''"
    )
