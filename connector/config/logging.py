"""Logs, as JSON lines on standard error."""

import logging
import sys
import traceback

import structlog
from structlog.typing import EventDict, Processor


def start_logging(level: str) -> None:
    stamped: list[Processor] = [structlog.stdlib.add_log_level, structlog.processors.TimeStamper("iso")]
    as_json = structlog.processors.JSONRenderer(ensure_ascii=False)
    structlog.configure(
        processors=[*stamped, _without_values, as_json],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )
    libraries = logging.StreamHandler()
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, _without_values, as_json],
            foreign_pre_chain=stamped,
        )
    )
    logging.basicConfig(level=logging.ERROR, handlers=[libraries])
    # Its failures reach us as errors, which we log with their remedies.
    logging.getLogger("kafka").setLevel(logging.CRITICAL)


def _without_values(_: object, __: str, entry: EventDict) -> EventDict:
    """Log only an unforeseen error's type and place, because its message may quote a learner."""
    error = entry.pop("exc_info", None)
    error = error[1] if isinstance(error, tuple) else error
    if isinstance(error, BaseException):
        frames = traceback.extract_tb(error.__traceback__)
        entry.update(error=type(error).__name__, at=[f"{f.filename}:{f.lineno}" for f in frames])
    return entry
