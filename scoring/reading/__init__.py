"""Turns one learner's events into the time spent on each page."""
