"""A Learning Record Store as a sink for statements and as a source of reading."""
