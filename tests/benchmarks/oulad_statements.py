"""Writes an offering of the Open University as a course folder and xAPI statements.

There is one statement for each student, day and resource, one for each hand-in and one for each mark.
No statement tells a deadline.
"""

from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import product

import msgspec

from tests.benchmarks.oulad import SECONDS_A_CLICK
from tests.connector.site import HOME

_FIRST_DAY = datetime(2024, 2, 5, tzinfo=UTC)
_LONGEST_STAY_S, _HAND_IN_S, _MARK_S = 600, 22 * 3600, 23 * 3600
_TITLES = ["".join(word).title() for word in product(*["bdfgkmnprtvz", "aeiou"] * 2, "x")]
_VERBS = "http://adlnet.gov/expapi/verbs/"


def write_course(offering, folder):
    """One deck, with a slide and a made-up topic for each piece of content."""
    folder.mkdir(parents=True, exist_ok=True)
    titles = _TITLES[: offering.clicks.id_site[offering.clicks.content].nunique()]
    (folder / "content.md").write_text("\n\n---\n\n".join(f"# {title}" for title in titles))
    days = f"first_day = {_FIRST_DAY.date()}\nlast_day = {_FIRST_DAY.date() + timedelta(83)}\n"
    (folder / "course.toml").write_text(f'id = "{HOME}/{offering.name}"\ntime_zone = "UTC"\n{days}')


def write_statements(offering, path):
    """Return how many statements were written."""
    kind = {"type": "http://adlnet.gov/expapi/activities/course"}
    context = {"contextActivities": {"grouping": [{"id": f"{HOME}/{offering.name}", "definition": kind}]}}
    count = 0
    with path.open("wb") as file:
        for student, verb, thing, day, second, result in (*_of_clicks(offering), *_of_results(offering)):
            statement = {
                "actor": {"account": {"homePage": HOME, "name": str(student)}},
                "verb": {"id": verb},
                "object": {"id": f"{HOME}/{thing}"},
                "timestamp": _time(day, second),
                "context": context,
                "result": result,
            }
            file.write(msgspec.json.encode(statement) + b"\n")
            count += 1
    return count


def _of_clicks(offering):
    """Content is read for 30 s a click, up to ten minutes. A day's clicks on anything else are one view."""
    clicks = offering.clicks.sort_values(["date", "row", "id_site"])
    stays = (SECONDS_A_CLICK * clicks.sum_click).clip(upper=_LONGEST_STAY_S).where(clicks.content, 1)
    ends = stays.groupby([clicks.date, clicks.row]).cumsum()
    pages = {site: page for page, site in enumerate(sorted(set(clicks.id_site[clicks.content])), 1)}
    columns = (clicks.id_student, clicks.id_site, clicks.date, stays, ends)
    for student, site, day, stay, end in zip(*(column.tolist() for column in columns), strict=True):
        if site in pages:
            page = {"https://w3id.org/xapi/ebook/extensions/startPosition": pages[site]}
            result = {"duration": f"PT{stay}S", "extensions": page}
            yield student, "http://activitystrea.ms/schema/1.0/read", "content.md", day, end, result
        else:
            yield student, "http://id.tincanapi.com/verb/viewed", f"resource/{site}", day, end, {}


def _of_results(offering):
    for one in offering.results.itertuples():
        task = f"task/{one.id_assessment}"
        yield one.id_student, f"{_VERBS}submitted", task, one.date_submitted, _HAND_IN_S, {}
        if one.score >= 0:
            score = {"score": {"raw": one.score, "min": 0, "max": 100}}
            yield one.id_student, f"{_VERBS}scored", task, one.marked, _MARK_S, score


@cache
def _time(day, second):
    return f"{_FIRST_DAY + timedelta(day, second):%Y-%m-%dT%H:%M:%S}Z"
