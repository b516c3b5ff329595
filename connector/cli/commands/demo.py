"""`lector demo`: the whole flow on a bundled sample course, with no server."""

from pathlib import Path
from typing import Annotated

import typer

from lector.connector.cli import options

app = typer.Typer()

_TOPICS, _COLUMNS, _LEARNERS = 12, 5, 10


@app.command(rich_help_panel=options.START)
def demo(
    folder: Annotated[Path, typer.Option("--dir", file_okay=False, help="Where the demo's files go.")] = Path(
        "lector-demo"
    ),
    method: options.Method = None,
    serve: Annotated[bool, typer.Option("--serve", help="Then serve the pages and the reader.")] = False,
    port: options.Port = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Discard an earlier demo and its changes.")] = False,
) -> None:
    """Run the whole flow on a sample course in English and Japanese, with simulated learners."""
    from lector.connector.cli.output import notify, show, write_table
    from lector.connector.cli.wiring import batch_runner
    from lector.connector.config.clock import system_clock
    from lector.connector.config.loader import load_settings
    from lector.connector.offline.demo import Demo, results

    files = Demo(folder)
    settings = files.settings(load_settings().with_method(method))
    if files.exists() and not fresh:
        notify(f"Keeping the demo in {folder}, with its changes and its reading; --fresh starts afresh.")
    else:
        files.create(settings, system_clock())
    with batch_runner(None, settings, create=True) as runner:
        files.process(runner)
        topics, seconds = results(runner.store)
    show(f"\nTopics found, best first ({len(topics)} in all):\n  {', '.join(topics[:_TOPICS])}\n")
    minutes = [[who, *(round(times[t] / 60) for t in topics[:_COLUMNS])] for who, times in seconds.items()]
    title = f"Minutes per topic, for {_LEARNERS} of {len(minutes)} simulated learners"
    write_table(["learner", *topics[:_COLUMNS]], minutes[:_LEARNERS], title=title)
    show(f"The statements went to {files.statements}; `lector run` would send them to your LRS.")
    show(f"All the times: lector export topic-times --db {files.database}")
    show(f"Reading beside quiz results: lector export quiz-results --db {files.database}")
    if serve:
        from lector.connector.web.server import serve_demo

        serve_demo(settings, port, show)
