"""Erasing a learner, and deleting what has been kept for long enough."""
