"""Parses the statements of H5P's Course Presentation."""

import re

from lector.adapters.parsed_records import Action
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.statement import Statement
from lector.adapters.xapi.validation import by_last_segment, context_activities, material, page
from lector.scoring.reading.events import MOVE, OTHER

PROGRESSED = "http://adlnet.gov/expapi/verbs/progressed"
_SUB_CONTENT = re.compile(r"[?&]subContentId=[^&?#]*")


def read(statement: Statement, raw: bytes, settings: ReaderSettings) -> Action | None:
    activity = statement.object
    if not activity.definition.extensions and "subContentId=" not in activity.id:
        return None
    extensions = by_last_segment(activity.definition.extensions)
    content_id = _SUB_CONTENT.sub("", activity.id)
    if (
        content_id == activity.id
        and "endingpoint" not in extensions
        and "h5plocalcontentid" not in extensions
    ):
        return None
    activities = context_activities(statement)
    content = material(content_id, activities.course, "", False)
    # Question sets and videos progress too, also inside a presentation.
    libraries = [category for category in activities.categories if "/H5P." in category]
    is_presentation = any("H5P.CoursePresentation" in name for name in libraries) or (
        not libraries and content_id == activity.id
    )
    if statement.verb.id == PROGRESSED and is_presentation:
        return MOVE, content, None, page(extensions.get("endingpoint"), "ending-point"), None
    return OTHER, content, None, None, None
