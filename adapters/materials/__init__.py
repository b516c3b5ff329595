"""Where courses and their decks come from."""
