"""Parses slide files into titles and bodies. Start at `formats.read_deck`."""
