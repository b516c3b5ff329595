"""An index of the reading past a deck's last page, so that `lector status` need not scan all slide times."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    past = sa.text("slide < 0")
    columns = ["deck", "slide", "time_us"]
    op.create_index("slide_times_past_end", "slide_times", columns, sqlite_where=past, postgresql_where=past)
