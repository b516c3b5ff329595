"""`lector serve`: the pages, the reader and the API."""

import typer

from lector.connector.cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.SERVICE)
def serve(db: options.Database = None, port: options.Port = None, config: options.Config = None) -> None:
    """Serve the teacher's and student's pages, the slide reader and the API, until SIGTERM."""
    import structlog

    from lector.connector.config.loader import load_settings
    from lector.connector.config.logging import start_logging
    from lector.connector.store.migrate import open_store
    from lector.connector.web.server import names_courses, serve_site

    settings = load_settings(config)
    settings = settings.model_copy(update={"web": settings.web.on_port(port)})
    start_logging(settings.service.log_level)

    def log_address() -> None:
        way_in = (
            "a launch from Moodle"
            if settings.lti.platform_id
            else "`lector link`, or register /lti in Moodle"
        )
        structlog.get_logger().info("Serving", address=settings.web.address, enter_by=way_in)

    with open_store(settings.database(db), create=names_courses(settings)) as store:
        serve_site(store, settings, log_address)
