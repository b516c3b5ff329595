"""Finds the students who are at risk of failing, and says why."""
