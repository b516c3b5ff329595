"""Statements that are not about reading, and the gradebook. An upgraded store keeps no more than before."""

import sqlalchemy as sa
from alembic import context, op

revision = "0014"
down_revision = "0013"

_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "actions",
        sa.Column("utc_day", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("learner", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("time_us", sa.BigInteger(), nullable=False),
        sa.Column("context", sa.BigInteger(), nullable=False),
        sa.Column("activity", sa.Integer(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("actions_id", "actions", ["id"], unique=True)
    op.create_table(
        "contexts",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("names", sa.Text(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("contexts_digest", "contexts", ["digest"], unique=True)
    op.create_table(
        "context_learners",
        sa.Column("context", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("learner", sa.BigInteger(), primary_key=True, autoincrement=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "arrivals",
        sa.Column("utc_day", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("came_day", sa.Integer(), primary_key=True, autoincrement=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "activity_days",
        sa.Column("course", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("day", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("learner", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("utc_day", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("actions", sa.Integer(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tasks",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("context", sa.BigInteger(), nullable=False),
        sa.Column("iri", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("tasks_context", "tasks", ["context"])
    op.create_index("tasks_digest", "tasks", ["digest"], unique=True)
    op.create_table(
        "questions",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("task", sa.BigInteger(), nullable=False),
        sa.Column("iri", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("questions_digest", "questions", ["digest"], unique=True)
    op.create_index("questions_task", "questions", ["task"])
    op.create_table(
        "results",
        sa.Column("task", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("learner", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("time_us", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("action", sa.BigInteger()),
        sa.Column("handed_in", sa.Boolean(), nullable=False),
        sa.Column("score", sa.Float()),
        sa.Column("success", sa.Boolean()),
        sa.Column("question", sa.BigInteger()),
        sa.Column("partial", sa.Boolean(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("results_time", "results", ["time_us"])
    op.create_table(
        "graded_tasks",
        sa.Column("course", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("iri", sa.Text(), primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("due_us", sa.BigInteger()),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "gradebook",
        sa.Column("course", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("iri", sa.Text(), primary_key=True, autoincrement=False),
        sa.Column("learner", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("handed_in_us", sa.BigInteger()),
        sa.Column("marked_us", sa.BigInteger()),
        sa.Column("score", sa.Float()),
        sqlite_with_rowid=False,
    )
    if not context.config.attributes["is_new"]:
        op.execute("INSERT INTO facts (name, value) VALUES ('activity_off', 'upgraded')")
