"""Course sources: where courses and their decks come from."""
