"""Says which decks no student would find in the deck list, and what the Moodle token lacks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing

from lector.adapters.materials.base import DeckFile, WithheldCause
from lector.adapters.moodle.client import COURSE_STATE, SITE_INFO, MoodleClient
from lector.adapters.moodle.responses import SiteInfo
from lector.adapters.moodle.settings import MoodleSettings
from lector.connector.admin.doctor.findings import Finding
from lector.scoring.errors import LectorError

_CAUSES: dict[WithheldCause | None, str] = {
    "hidden": "hidden, or in a hidden section",
    "hidden_course": "in a hidden course",
    "stealth": "not shown on the course page",
    "rule": "under a restriction that only Moodle can evaluate",
    "section_rule": "in a section with a restriction",
    "token_role": "of unknown restrictions, since the token's role lacks a capability",
    "token_service": "of unknown restrictions, since the token's service lacks a function",
    "uploaded": "uploaded",
    "joined": "added by the manifest, so Moodle cannot say who may see them",
    None: "not confirmed as open",
}
_ROLE_REMEDY = (
    "Moodle shows the token no restrictions. In the token's role, allow moodle/course:viewhiddenactivities, "
    "and with it moodle/course:viewhiddensections, moodle/course:viewhiddencourses and "
    "moodle/course:ignoreavailabilityrestrictions. If restricted access is turned off on the whole site, "
    "set moodle.assume_unrestricted instead."
)


def check_functions(settings: MoodleSettings) -> Iterator[Finding]:
    try:
        with closing(MoodleClient(settings)) as client:
            offered = {function.name for function in client.call(SITE_INFO, SiteInfo).functions}
    except LectorError as error:
        yield Finding("FAILED", "Moodle", str(error))
        return
    if COURSE_STATE not in offered and not settings.assume_unrestricted:
        text = f"the token's service lacks {COURSE_STATE}, so all of Moodle's decks will be withheld; add it"
        yield Finding("warning", "Token", text)


def check_withheld(decks: Sequence[DeckFile]) -> Iterator[Finding]:
    """Count the withheld decks by cause. Only those that the token causes make it a warning."""
    causes = Counter(deck.withheld_cause for deck in decks if deck.withheld)
    if causes["token_role"]:
        yield Finding("warning", "Token", _ROLE_REMEDY)
    if causes:
        listed = "; ".join(f"{count:,} {_CAUSES[cause]}" for cause, count in causes.most_common())
        text = f"{causes.total():,} of {len(decks):,} decks are withheld, unless an activity opens them"
        unseen = causes["token_role"] or causes["token_service"]
        yield Finding("warning" if unseen else "ok", "Withheld", f"{text}: {listed}")
