"""The settings, how they are loaded, and logging."""
