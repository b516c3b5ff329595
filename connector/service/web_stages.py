"""Decides which stages run beside the web server, and applies the settings that they need."""

import structlog

from lector.connector.config.settings import Settings
from lector.connector.pipeline.refresh.following import names_courses
from lector.connector.pipeline.sinks import configured_sinks
from lector.connector.service.context import ServiceContext
from lector.connector.service.run import apply_settings
from lector.connector.store.outbox import register_sinks

log = structlog.get_logger()


def can_fill_store(settings: Settings) -> bool:
    """Whether these settings name courses, or give the address at which launches set them up."""
    return names_courses(settings) or bool(settings.web.url)


def prepare_stages(context: ServiceContext) -> tuple[str, ...]:
    store, settings = context.store, context.settings
    if not settings.web.stages:
        return ()
    stages = ("refresh", "derive", "publish") if can_fill_store(settings) else ("derive", "publish")
    if "refresh" in stages and context.owns_settings:
        apply_settings(context, stages)
        return stages
    # A look at the pages of a store that other settings filled must not replace its aliases and reading rule.
    log.warning("The settings name no course, so changes to topics wait for `lector process`")
    register_sinks(store, [sink.name for sink in configured_sinks(settings)])
    return stages
