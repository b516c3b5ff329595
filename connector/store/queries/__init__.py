"""Reads the store for commands, pages and the API. Nothing here writes."""
