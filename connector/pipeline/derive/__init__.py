"""Derive: turns the events of dirty learner-days into slide times and topic times."""
