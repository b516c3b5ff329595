"""Serves the pages, the reader and the API for `lector serve`."""
