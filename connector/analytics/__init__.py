"""Applies the analyses of `lector.scoring` to a course in the store."""
