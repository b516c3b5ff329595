"""The analyses of `lector.scoring`, applied to a course in the store."""
