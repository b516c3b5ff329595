"""Splits Markdown into slides as the tool that it was written for does. Start at `deck`."""
