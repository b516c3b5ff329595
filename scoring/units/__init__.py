"""Cuts decks into named units. `pipeline.find_units` is the entry point."""
