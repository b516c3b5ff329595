"""Finds titles, headers and footers by size, position and repetition, for PDF and PowerPoint alike."""
