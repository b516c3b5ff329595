"""Parses incoming xAPI statements in `parser`, and builds our own in `outgoing`."""
