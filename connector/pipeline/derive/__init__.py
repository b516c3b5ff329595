"""Derive: dirty learner-days become slide times and topic times, and their changes become statements."""
