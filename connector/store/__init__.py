"""The database, on SQLite or PostgreSQL. Functions here take the transaction that they work in."""
