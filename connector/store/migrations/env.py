"""Alembic's entry point. Migrations run in the transaction that `open_store` hands over."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
