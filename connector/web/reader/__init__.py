"""The slide reader, and what it records."""
