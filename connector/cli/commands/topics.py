"""`lector outline`, `topics`, `matrix` and `explain`: show what the model finds in a course folder."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from lector.connector.cli import options
from lector.scoring.errors import UsageError

app = typer.Typer()


@app.command(rich_help_panel=options.TOPICS)
def outline(folder: options.Folder, method: options.Method = None, config: options.Config = None) -> None:
    """List each deck's units: its table of contents."""
    from lector.connector.cli.output import write_rows
    from lector.connector.cli.wiring import course_folders

    with course_folders(config, method) as folders:
        course, decks = folders.read(folder)
        found = folders.matrix(course, decks)
    write_rows(("material", "first_page", "last_page", "unit"), found.unit_rows(decks))


@app.command(rich_help_panel=options.TOPICS)
def topics(
    folder: options.Folder,
    method: options.Method = None,
    top: Annotated[int, typer.Option(min=1, help="How many topics to list.")] = 30,
    as_json: Annotated[bool, typer.Option("--json", help="Write JSON instead of a table.")] = False,
    config: options.Config = None,
) -> None:
    """List a course's topics, best first."""
    from lector.connector.cli.output import write_rows
    from lector.connector.cli.wiring import course_folders

    with course_folders(config, method) as folders:
        best = folders.matrix(*folders.read(folder)).topics[:top]
    if as_json:
        print(json.dumps([{"topic": t.phrase, "score": t.score} for t in best], ensure_ascii=False, indent=2))
    else:
        write_rows(("topic", "score"), ((topic.phrase, topic.score) for topic in best))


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


if TYPE_CHECKING:
    from lector.scoring.slides import Deck
    from lector.scoring.topics.explanation import Explanation


@app.command(rich_help_panel=options.TOPICS)
def explain(
    folder: options.Folder,
    material: Annotated[str, typer.Argument(metavar="DECK", help="The deck's file name.")],
    page: Annotated[int, typer.Argument(metavar="PAGE", min=1, help="The page, from 1.")],
    method: options.Method = None,
    topics: options.FixedTopics = None,
    encoding: options.Encoding = "utf-8",
    config: options.Config = None,
) -> None:
    """Show a slide as it was read, its topics, and the reasons for each."""
    from lector.adapters.csv.topics import read_topic_list
    from lector.connector.cli.output import notify, write_rows
    from lector.connector.cli.wiring import course_folders
    from lector.connector.pipeline.refresh.build_matrix import open_encoder
    from lector.scoring.topics.explanation import explain_slide
    from lector.scoring.topics.pipeline import read_corpus

    fixed = read_topic_list(topics, encoding) if topics else None
    with course_folders(config, method) as folders:
        course, decks = folders.read(folder)
        deck, model = _deck(decks, material, page), folders.settings.model
        encoder = open_encoder(model, folders.settings.cache_dir, folders.progress)
        corpus = read_corpus(
            decks,
            model,
            choices=course.topics,
            language=course.language,
            fixed=fixed,
            cache=encoder.cache,
            progress=folders.progress,
        )
        found = explain_slide(corpus, model, encoder, deck, page)
    title, _, body = corpus.passages[corpus.decks[deck][page - 1]].text.partition("\n")
    notify(f"Title: {title or '(none)'}\n{body}")
    if not found:
        notify("This slide has no topic, so its reading time is unassigned.")
    write_rows(("topic", "weight", "written as", "reasons"), map(_row, found))


def _deck(decks: Sequence["Deck"], material: str, page: int) -> int:
    from lector.adapters.csv.topics import deck_named

    deck = deck_named(material, decks)
    if deck is None:
        raise UsageError(f"{material!r} is not one of {', '.join(deck.name for deck in decks)}.")
    if page > len(decks[deck].slides):
        raise UsageError(f"{decks[deck].name} has {len(decks[deck].slides)} pages, so no page {page}.")
    return deck


def _row(found: "Explanation") -> tuple[object, ...]:
    reasons = [f"{name} {value:+.2f}" for name, value in sorted(found.reasons.items(), key=lambda r: -r[1])]
    return (
        found.topic,
        found.weight,
        " | ".join(found.written),
        "; ".join(["pinned"] * found.pinned + reasons),
    )
