"""Parses PDF: glyphs become lines, and lines become paragraphs."""
