"""Finds which topic builds on which. Start at `course` for decks, or at `methods` for a ready graph."""
