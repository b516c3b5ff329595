"""The default method: LECTOR with whole terms, the outline of a deck, and how technical a term is."""
