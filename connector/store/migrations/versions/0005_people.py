"""Sign-ins, and what rosters and launches say about people."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("members", sa.Column("group_ids", sa.JSON(), nullable=True))
    op.add_column("members", sa.Column("non_editing", sa.Boolean(), nullable=True))
    op.create_table(
        "sign_ins",
        sa.Column("form_token", sa.Text(), primary_key=True, autoincrement=False),
        sa.Column("browser", sa.Text(), nullable=False),
        sa.Column("learner", sa.BigInteger(), nullable=False),
        sa.Column("course", sa.BigInteger(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("decks", sa.JSON(), nullable=False),
        sa.Column("started_us", sa.BigInteger(), nullable=False),
        sa.Column("expires_us", sa.BigInteger(), nullable=False),
        sa.Column("ended", sa.Text(), nullable=True),
        sqlite_with_rowid=False,
    )
    op.create_index("sign_ins_browser", "sign_ins", ["browser"])
    op.create_index("sign_ins_learner", "sign_ins", ["learner"])
    op.create_index("sign_ins_expiry", "sign_ins", ["expires_us"])
    op.create_table(
        "rosters",
        sa.Column("course", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("from_platform", sa.Boolean(), nullable=False),
        sa.Column("separate_groups", sa.Boolean(), nullable=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "launch_details",
        sa.Column("course", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("learner", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("group_ids", sa.JSON(), nullable=True),
        sa.Column("administrator", sa.Boolean(), nullable=False),
        sa.Column("listed", sa.Boolean(), nullable=True),
        sa.Column("launched_us", sa.BigInteger(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("launch_details_learner", "launch_details", ["learner"])
    op.create_table(
        "departures",
        sa.Column("course", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("learner", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("teacher", sa.Boolean(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("departures_learner", "departures", ["learner"])
