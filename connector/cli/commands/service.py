"""`lector run`, `serve` and `status`: start the service and the pages, and show how they are doing."""

from typing import Annotated

import typer

from lector.connector.cli import options
from lector.scoring.errors import UsageError

app = typer.Typer()

_STAGES = ("ingest", "refresh", "derive", "publish")


@app.command(rich_help_panel=options.SERVICE)
def run(
    config: options.Config = None,
    db: options.Database = None,
    stages: Annotated[str, typer.Option(help="This worker's stages, separated by commas.")] = ",".join(
        _STAGES
    ),
) -> None:
    """Run the service until it gets SIGTERM."""
    from lector.connector.config.loader import load_settings
    from lector.connector.config.logging import start_logging
    from lector.connector.service.run import run_service
    from lector.connector.store.migrate import open_store

    chosen = stages.lower().replace(",", " ").split()
    if not chosen or not set(chosen) <= set(_STAGES):
        raise UsageError(f"--stages takes one or more of {', '.join(_STAGES)}.")
    settings = load_settings(config)
    start_logging(settings.service.log_level)
    with open_store(settings.database(db), create=True) as store:
        run_service(store, settings, chosen)


@app.command(rich_help_panel=options.SERVICE)
def serve(db: options.Database = None, port: options.Port = None, config: options.Config = None) -> None:
    """Serve the teacher's and student's pages, the slide reader and the API, until SIGTERM."""
    import structlog

    from lector.connector.config.loader import load_settings
    from lector.connector.config.logging import start_logging
    from lector.connector.service.web_stages import can_fill_store
    from lector.connector.store.migrate import open_store
    from lector.connector.web.server import serve_site

    settings = load_settings(config)
    settings = settings.model_copy(update={"web": settings.web.on_port(port)})
    start_logging(settings.service.log_level)

    def log_address() -> None:
        way_in = "`lector link`, or a launch from a platform; /lti says how to register one"
        structlog.get_logger().info("Serving", address=settings.web.address, enter_by=way_in)

    with open_store(settings.database(db), create=can_fill_store(settings)) as store:
        serve_site(store, settings, log_address)


@app.command(rich_help_panel=options.SERVICE)
def status(
    db: options.Database = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write JSON.")] = False,
    config: options.Config = None,
) -> None:
    """Show lag, backlog, matrix versions, and unmatched reading."""
    import msgspec

    from lector.connector.admin.status import lines_of, status_of
    from lector.connector.cli.output import show
    from lector.connector.cli.wiring import opened

    with opened(db, config) as (store, settings):
        found = status_of(store, settings)
    if as_json:
        print(msgspec.json.format(msgspec.json.encode(found)).decode())
    else:
        show("\n".join(lines_of(found)))
