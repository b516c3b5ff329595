"""Recommends what a learner should read again."""
