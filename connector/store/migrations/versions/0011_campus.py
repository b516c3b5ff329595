"""Each delivery's course, the days that are set aside, and learners whose erasure has begun."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("deliveries", sa.Column("course", sa.BigInteger(), nullable=False, server_default="0"))
    op.execute(
        "UPDATE deliveries SET course = coalesce((SELECT course FROM statements WHERE id = statement), 0)"
    )
    op.create_index("deliveries_course", "deliveries", ["sink", "course", "statement"])
    op.add_column("learners", sa.Column("erasing", sa.Boolean()))
    op.create_table(
        "set_aside",
        sa.Column("learner", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("utc_day", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("events", sa.BigInteger(), nullable=False),
        sqlite_with_rowid=False,
    )
