"""Resuming from a restored backup, without sending any total twice."""
