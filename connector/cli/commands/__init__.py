"""One module per command. Each has a Typer `app`, and imports slow libraries only when it runs."""
