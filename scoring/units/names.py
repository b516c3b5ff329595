"""Names a run of slides by the title, agenda item or topic that best sets it apart from the rest."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from lector.scoring.topics.normalize import topic_key
from lector.scoring.units.frames import IN_BODY, Frames, terms_of
from lector.scoring.units.titles import is_heading, label_of, role_of, summarised, tidy

# What a candidate's source adds to the share of the run that it covers.
_AGENDA, _SUMMARY, _OPENER, _EXAMPLE, _TOPIC = 0.35, 0.4, 0.2, -0.3, -0.15
_FRONT_FRAMES = 4
_ELSEWHERE = 0.7
_MOST_TOPICS = 3
_SECOND_SHARE = 0.25
_NUMBER = re.compile(r"[ -]?\d{1,2}$")
_PART = re.compile(r" ?[:|：] ?| [-–—] ")


def name_run(
    frames: Frames, run: range, agenda: Sequence[str], topics: Sequence[str], taken: Collection[str]
) -> str:
    """Return a name that is none of those `taken`, or nothing if the run has no words.

    `topics` are the run's own, best first. A run with two subjects gets both, as in "Stacks / Queues".
    """
    headings = [frames.slides[frame].heading for frame in run]
    body = [f for f, heading in zip(run, headings, strict=True) if f and not role_of(heading)]
    used = set(map(topic_key, taken))
    only_opens = run[0] == 0 and len(run) <= _FRONT_FRAMES
    if (
        only_opens
        or len(body) <= len(run) / 3
        or role_of(headings[0]) in ("closing", "references", "appendix")
    ):
        plain = [tidy(one) for one in headings if role_of(one) not in (None, "agenda", "example")]
        if name := next(
            (one for one in [*plain, tidy(headings[0])] if topic_key(one) not in used | {""}), None
        ):
            return name
    body = body or list(run)
    bonuses: dict[str, float] = {}
    for name, bonus in _candidates(frames, run, body, agenda, topics):
        if terms_of(name) and not role_of(name) and topic_key(name) not in used:
            bonuses[name] = max(bonus, bonuses.get(name, bonus))
    return _best(frames, body, bonuses)


def _candidates(
    frames: Frames, run: range, body: Sequence[int], agenda: Sequence[str], topics: Sequence[str]
) -> Iterator[tuple[str, float]]:
    yield from ((item, _AGENDA) for item in agenda)
    # "Case 1" and "Case 2" are named "Case", but "SHA-1" by itself keeps its number.
    stems = Counter(
        _NUMBER.sub("", one) for one in {label_of(frames.slides[frame].title)[1] for frame in run}
    )
    for frame in run:
        slide = frames.slides[frame]
        role, subject = label_of(slide.title)
        bonus = _EXAMPLE if role == "example" else _OPENER if frame == body[0] else 0
        if summary := summarised(slide.title):
            subject, bonus = summary, _SUMMARY
        if (stem := _NUMBER.sub("", subject)) != subject and stems[stem] > 1:
            subject = stem
        names = (subject, tidy(_PART.split(subject)[0]))
        yield from ((name, bonus) for name in names if is_heading(name))
    yield from ((topic, _TOPIC - rank / 20) for rank, topic in enumerate(topics[:_MOST_TOPICS]))
    yield from ((frames.slides[frame].heading[:40].strip(), -2) for frame in body[:3])


def _best(frames: Frames, body: Sequence[int], bonuses: dict[str, float]) -> str:
    if not bonuses:
        return ""
    names = list(bonuses)
    shown = frames.shown(names)
    inside = shown[:, body]
    elsewhere = (shown.sum(axis=1) - inside.sum(axis=1)) / max(len(frames) - len(body), 1)
    # An agenda lists the other runs' subjects too, so a bonus counts only as far as the run shows the name.
    bonus = np.array(list(bonuses.values()))
    offset = np.minimum(bonus, bonus * inside.max(axis=1)) - _ELSEWHERE * elsewhere
    best = int((inside.mean(axis=1) + offset).round(6).argmax())
    added = ((inside > IN_BODY) & (inside[best] < IN_BODY / 2)).mean(axis=1)
    added *= [not terms_of(name) & terms_of(names[best]) for name in names]
    second = int((added + offset * (added > 0)).round(6).argmax())
    enough = min(_SECOND_SHARE, (inside[best] > IN_BODY).mean() / 2)
    if (
        bonus[best] > _OPENER >= bonus[second]
        or added[second] < max(enough, 2 / len(body))
        or bonus[second] < 0
    ):
        return names[best]
    return " / ".join(names[one] for one in sorted((best, second), key=lambda one: inside[one].argmax()))
