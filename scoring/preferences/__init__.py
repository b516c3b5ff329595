"""Relative reading time, and how it differs between grades."""
