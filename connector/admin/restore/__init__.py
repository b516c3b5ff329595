"""Reading again, trying again, and going on from a backup or on another database."""
