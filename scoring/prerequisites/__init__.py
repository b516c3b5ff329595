"""Which topic builds on which. The entry points are in `course` (decks) and `methods` (a ready graph)."""
