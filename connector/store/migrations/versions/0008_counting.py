"""The secret of reading tickets. A store that has served pages gets it now, so that its backups hold it."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    add = "INSERT INTO web_keys (name, value) SELECT 'tickets', :secret FROM web_keys WHERE name = 'signing'"
    op.execute(sa.text(add).bindparams(secret=secrets.token_hex()))
