"""Refresh: changed materials become a new version of their course's matrix."""
