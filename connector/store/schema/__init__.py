"""The tables. Times are microseconds since 1970, and days are days since then."""
