"""The `lector` command."""
