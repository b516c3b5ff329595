"""The commands, by subject. Each module has a Typer `app`, and imports slow libraries only when it runs."""
