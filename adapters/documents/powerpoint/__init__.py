"""Parses PowerPoint files: shapes become paragraphs."""
