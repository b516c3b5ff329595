"""`lector matrix`: the weights that share out each slide's time."""

import typer

from lector.connector.cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.TOPICS)
def matrix(
    folder: options.Folder,
    method: options.Method = None,
    topics: options.FixedTopics = None,
    encoding: options.Encoding = "utf-8",
    config: options.Config = None,
) -> None:
    """Write each slide's topics and their weights as CSV."""
    from lector.adapters.csv.topics import read_topic_list
    from lector.connector.cli.output import write_csv
    from lector.connector.cli.wiring import course_folders

    fixed = read_topic_list(topics, encoding) if topics else None
    with course_folders(config, method) as folders:
        course, decks = folders.read(folder)
        found = folders.matrix(course, decks, fixed)
    write_csv(("material", "page", "topic", "weight"), found.rows(decks))
