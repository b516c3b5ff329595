"""The forms and actors that statements share. The statements that are there keep their whole bodies."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_table(
        "statement_forms",
        sa.Column("id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("text", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "statement_actors",
        sa.Column("learner", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("text", sa.LargeBinary(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.add_column("statements", sa.Column("duration_cs", sa.Integer()))
    op.add_column("statements", sa.Column("form", sa.BigInteger()))
    op.add_column("statements", sa.Column("actor", sa.BigInteger()))
