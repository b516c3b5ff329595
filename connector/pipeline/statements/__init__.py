"""Builds statements from the totals that have changed. It is the step between derive and publish."""
