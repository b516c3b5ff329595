"""What the reader shows of each deck, and where a learner stopped."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def _key(name: str, kind: Any = sa.BigInteger) -> sa.Column[Any]:
    return sa.Column(name, kind(), primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table(
        "deck_files",
        _key("deck"),
        _key("revision", sa.Integer),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("suffix", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("replaced_us", sa.BigInteger()),
        sqlite_with_rowid=False,
    )
    op.create_table("downloadable_decks", _key("deck"), sqlite_with_rowid=False)
    op.create_table(
        "downloads", _key("deck"), _key("learner"), _key("utc_day", sa.Integer), sqlite_with_rowid=False
    )
    op.create_index("downloads_learner", "downloads", ["learner"])
    op.create_table(
        "last_slides",
        _key("learner"),
        _key("course"),
        sa.Column("deck_key", sa.Text(), primary_key=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("page", sa.Integer(), nullable=False),
        sa.Column("time_us", sa.BigInteger(), nullable=False),
        sqlite_with_rowid=False,
    )
