"""Decides who may see what, by LTI launches, links, sessions, reading tickets and API tokens."""
