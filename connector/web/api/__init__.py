"""The read API, for early-warning systems."""
