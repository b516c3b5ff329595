"""User names, and files opened outside the reader."""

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
