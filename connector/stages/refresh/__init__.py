"""Refresh: changed materials become a new version of a course's matrix."""
