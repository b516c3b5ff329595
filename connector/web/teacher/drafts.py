"""Drafts a message to a student. It tells no rank and no probability, and compares with nobody."""

from lector.connector.analytics.at_risk import StudentRisk
from lector.connector.web.i18n import Translator
from lector.scoring.risk.reasons import Kind, Reason
from lector.scoring.risk.signs import LOW_MARKS_POINTS

_SENTENCES: dict[Kind, str] = {
    "never_came": "not_started",
    "never_read": "not_opened",
    "absent": "away",
    "idle": "not_read",
    "missed": "missed",
    "marks": "marks",
    "topic": "topic",
}
_MOST_SENTENCES = 2


def draft(t: Translator, course: str, risk: StudentRisk) -> str:
    name = risk.student.plain_name
    sentences: dict[str, str] = {}
    for reason in risk.reasons:
        if (key := _SENTENCES.get(reason.kind)) and not _barely_lower(reason):
            sentences.setdefault(key, t(f"draft.{key}", n=reason.count, topic=reason.topic))
    body = [t("draft.opening", course=course), *list(sentences.values())[:_MOST_SENTENCES]]
    greeting = t("draft.greeting", name=name) if name else t("draft.hello")
    return "\n\n".join((greeting, t("draft.between").join(body), t("draft.closing")))


def _barely_lower(reason: Reason) -> bool:
    """Check for marks that explain a rank, but do not show that the tasks were hard."""
    return reason.kind == "marks" and (reason.median or 0) - (reason.percent or 0) < LOW_MARKS_POINTS
