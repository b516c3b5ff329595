import pytest

from tests.connector.site import lector, sitting

ROUTES = ["", "/topics", "/matrix", "/topic-times", "/changes", "/preferences", "/risk", "/review"]
ROUTES += ["/units", "/unit-times", "/questions", "/answers", "/quiz-results"]


def caller(tool, *scope, name="warning"):
    token = lector("token", "create", name, "--db", tool.site.database, *scope).stdout.strip()
    client = tool.browser()
    client.headers["Authorization"] = f"Bearer {token}"
    client.base_url = client.base_url.join("/api/v1/")
    return client


def every(api, route, **asked):
    page = api.get(route, params=asked).raise_for_status().json()
    return page["items"] + (every(api, route, **asked | {"cursor": page["next"]}) if page["next"] else [])


@pytest.fixture
def api(tool):
    tool.site.process(
        *(
            sitting(f"s{n}", "a.md", f"2024-04-{day:02}T09:00", [10 * n, 20])
            for n in (1, 2, 3)
            for day in (8, 16)
        )
    )
    client = caller(tool, "--course", tool.course(2))
    (course,) = every(client, "courses")
    client.base_url = client.base_url.join(f"courses/{course['id']}/")
    return client


def test_a_token_opens_its_own_courses_until_it_is_revoked(sqlite_tool):
    tool = sqlite_tool
    everything, api = caller(tool, "--all-courses", name="all"), caller(tool, "--course", tool.course(2))
    ours, theirs = (
        f"courses/{one['id']}" for one in sorted(every(everything, "courses"), key=lambda c: c["iri"])
    )
    assert {api.get(ours + route).status_code for route in ROUTES} == {200}
    assert {api.get(theirs + route).status_code for route in ROUTES} == {403}
    assert everything.get("courses/99").status_code == 404
    stored = b"".join(path.read_bytes() for path in tool.site.folder.glob("lector.db*"))
    assert api.headers["Authorization"][-20:].encode() not in stored
    lector("token", "revoke", "warning", "--db", tool.site.database)
    for client in (api, tool.browser()):
        assert {client.get(api.base_url.join(ours + route)).status_code for route in ROUTES} == {401}
    assert len(api.get("openapi.json").json()["paths"]) == len(ROUTES) + 1


def test_pages_of_any_size_give_the_exported_times(tool, api):
    for route in ("topics", "matrix", "units", "unit-times", "topic-times", "preferences", "risk", "review"):
        assert every(api, route, limit=1) == every(api, route) != []
    found = {
        (r["learner"], r["topic"], r["day"], r["in_class"]): r["seconds"] for r in every(api, "topic-times")
    }
    assert found == tool.site.topic_times()
    times, units = every(api, "unit-times"), every(api, "units")
    found = {(r["learner"], r["material"], r["unit"], r["day"], r["in_class"]): r["seconds"] for r in times}
    assert found == tool.site.unit_times()
    assert {row["unit_id"] for row in times} <= {unit["unit_id"] for unit in units}
    listed = {topic["topic_id"] for unit in units for topic in unit["topics"]}
    assert listed == {row["topic_id"] for row in every(api, "matrix")}
    narrowed = every(api, "unit-times", learner="s2", first_day="2024-04-09", limit=1)
    assert narrowed == [row for row in times if (row["learner"], row["day"]) == ("s2", "2024-04-16")] != []


def test_filters_narrow_and_a_misspelt_one_is_refused(api):
    rows = every(api, "topic-times", learner="s2", first_day="2024-04-10")
    assert {(row["learner"], row["day"]) for row in rows} == {("s2", "2024-04-16")}
    (week,) = every(api, "preferences", learner="s3", last_day="2024-04-09")
    assert {one["topic"]: one["share"] for one in week["topics"]} == {"Recursion": 0.6, "Closures": 0.4}
    assert every(api, "topic-times", group="none such") == every(api, "risk", learner="nobody") == []
    assert [api.get(route, params={"group": "none such"}).status_code for route in ("risk", "review")] == [
        422
    ] * 2
    for wrong in ({"lerner": "s2"}, {"limit": 10**6}, {"cursor": "1"}, {"first_day": "soon"}):
        assert api.get("topic-times", params=wrong).status_code == 422


def test_changes_since_a_cursor_are_whole_days(tool, api):
    first = api.get("changes").json()
    assert (len(first["items"]), first["more"]) == (6, False)
    assert api.get("changes", params={"cursor": first["next"]}).json()["items"] == []
    tool.site.process(sitting("s1", "a.md", "2024-04-08T15:00", [5]))
    (day,) = api.get("changes", params={"cursor": first["next"]}).json()["items"]
    assert (day["learner"], day["day"]) == ("s1", "2024-04-08")
    assert {one["topic"]: one["seconds"] for one in day["times"]} == {"Recursion": 15, "Closures": 20}
