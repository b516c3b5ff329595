"""Moodle as a source of courses, through its web services."""
