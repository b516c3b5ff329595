"""Serves the read-only API for early-warning systems."""
