"""Compares the topic shares of learners with different grades."""
