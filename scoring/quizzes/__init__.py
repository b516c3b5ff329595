"""Finds where a course teaches each quiz question. `matching.match_questions` is the entry point."""
