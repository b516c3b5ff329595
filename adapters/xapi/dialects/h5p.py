"""Parses the statements of H5P's Course Presentation, as H5P writes them and as TRAX Logs does."""

import re

from lector.adapters.parsed_records import Action
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.statement import Statement
from lector.adapters.xapi.validation import by_last_segment, context_activities, material, page
from lector.scoring.reading.events import MOVE, OTHER

PROGRESSED = "http://adlnet.gov/expapi/verbs/progressed"
_NAVIGATED_IN = "http://vocab.xapi.fr/verbs/navigated-in"
_TRAX_CONTENT = re.compile(r".*?/xapi/activities/(?:hvp|h5pactivity)/[^/?#]+")
_SUB_CONTENT = re.compile(r"[?&]subContentId=[^&?#]*")


def read(statement: Statement, raw: bytes, settings: ReaderSettings) -> Action | None:
    activity = statement.object
    may_be_trax = statement.verb.id == _NAVIGATED_IN or "/xapi/activities/h" in activity.id
    if may_be_trax and (action := _from_trax_logs(statement)):
        return action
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


def _from_trax_logs(statement: Statement) -> Action | None:
    """Parse a statement of TRAX Logs. It has the same verb for viewing any page, but then gives no slide."""
    activity = statement.object
    fields = by_last_segment(
        statement.context.extensions, statement.result.extensions, activity.definition.extensions
    )
    turns = statement.verb.id == _NAVIGATED_IN and "endingpoint" in fields
    module = _TRAX_CONTENT.match(activity.id)
    if not (turns or module):
        return None
    content_id = module[0] if module else _SUB_CONTENT.sub("", activity.id)
    content = material(content_id, context_activities(statement).course, "", False)
    if turns:
        return MOVE, content, None, page(fields["endingpoint"], "ending-point"), None
    return OTHER, content, None, None, None
