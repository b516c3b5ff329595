"""The matches of quiz questions, teachers' corrections of them, and the quizzes that were released."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.create_table(
        "question_matches",
        *_keys("course", "question"),
        sa.Column("basis", sa.BigInteger(), nullable=False),
        *(sa.Column(name, sa.BigInteger()) for name in ("deck", "slide", "topic")),
        sa.Column("sure", sa.Boolean(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "question_choices",
        *_keys("course", "question"),
        *(sa.Column(name, sa.BigInteger()) for name in ("unit", "deck", "slide", "topic")),
        sqlite_with_rowid=False,
    )
    op.create_table("released_quizzes", *_keys("course", "quiz"), sqlite_with_rowid=False)


def _keys(*names: str) -> list[sa.Column[int]]:
    return [sa.Column(name, sa.BigInteger(), primary_key=True, autoincrement=False) for name in names]
