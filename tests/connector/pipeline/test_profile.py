"""What we write, against our xAPI profile."""

import json
from importlib.resources import files
from uuid import uuid4

import jsonschema
import pytest
from jsonpath_ng import parse

from lector.connector.access import annotations
from lector.connector.access.sessions import User
from lector.connector.access.signed_tokens import Session
from lector.connector.analytics.risk_job import score_courses
from lector.connector.config.clock import system_clock
from lector.connector.pipeline.slides.downloads import record_download
from lector.connector.store.queries.courses import all_courses, find_course
from lector.connector.store.queries.matrix import stored_decks
from lector.scoring.reading.events import DAY, SECOND
from tests.connector.site import EXTENSION, Site, sitting

PROFILE = json.loads(files("lector.adapters").joinpath("xapi/outgoing/profile.jsonld").read_bytes())
CONCEPTS = {concept["id"]: concept for concept in PROFILE["concepts"]}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder, start = tmp_path_factory.mktemp("profile"), system_clock() - DAY
    with Site(
        folder, str(folder / "lector.db"), risk={"statements": True}, statements={"annotations": True}
    ) as site:
        site.deck("a.md", ["Recursion", "再帰呼び出し"])
        site.describe('[[lectures]]\nstart = "2024-04-08 9:00"\nend = "2024-04-08 10:30"\n')
        site.process(sitting("ann", "a.md", start, [60, 60.5]))
        site.process(sitting("ann", "other.md", start + 10 * SECOND, [1]))
        list(score_courses(site.store, site.settings))
        annotate_and_remove(site)
        with site.store.read() as db:
            course = find_course(db, None)
            (deck,) = stored_decks(db, course.number).values()
        record_download(site.store, course, deck, 1)
        site.configure(statements={"level": "unit"})
        site.process(sitting("bob", "a.md", start, [60, 60.5]))
        return site.statements()


def annotate_and_remove(site):
    with site.store.read() as db:
        (course,) = all_courses(db)
    session = Session(course.number, 1, 0, "student", "en", "token")
    ann, id = User(site.store, site.settings, session, course, "", granted_decks=frozenset({1})), uuid4()
    annotations.save(ann, id, annotations.AnnotationInput(deck=1, revision=1, page=2, kind="stuck"))
    annotations.remove(ann, id)


def templates_of(statement):
    kind = statement["object"].get("definition", {}).get("type")
    return [
        t
        for t in PROFILE["templates"]
        if (t["verb"], t.get("objectActivityType")) == (statement["verb"]["id"], kind)
    ]


def broken_rules(statement):
    (template,) = templates_of(statement)
    for rule in template["rules"]:
        values = [found.value for found in parse(rule["location"]).find(statement)]
        present = {"included": bool(values), "excluded": not values}.get(rule.get("presence"), True)
        allowed = all(value in rule.get("all", values) for value in values)
        if not (present and allowed and ("any" not in rule or set(values) & set(rule["any"]))):
            yield rule["location"]


def test_every_statement_follows_one_template_and_every_template_is_used(written):
    assert {templates_of(one)[0]["id"] for one in written} == {
        template["id"] for template in PROFILE["templates"]
    }
    assert [rule for one in written for rule in broken_rules(one)] == []
    assert list(broken_rules(written[0] | {"result": {"duration": "PT1S"}})) == [
        f"$.result.extensions['{EXTENSION}total-seconds']"
    ]


def test_every_extension_is_defined_and_fits_its_schema(written):
    assert any(statement.get("result", {}).get("extensions") for statement in written)
    for statement in written:
        for place in ("result", "context"):
            for key, value in statement.get(place, {}).get("extensions", {}).items():
                assert CONCEPTS[key]["type"] == f"{place.title()}Extension"
                assert statement["verb"]["id"] in CONCEPTS[key]["recommendedVerbs"]
                jsonschema.validate(value, json.loads(CONCEPTS[key]["inlineSchema"]))


def test_the_document_has_what_the_specification_requires():
    assert {"@context", "id", "type", "conformsTo", "prefLabel", "definition", "versions", "author"} <= set(
        PROFILE
    )
    (version,) = PROFILE["versions"]
    assert version["id"] != PROFILE["id"]
    for part in (*PROFILE["concepts"], *PROFILE["templates"]):
        assert part["inScheme"] == version["id"]
        assert all(part[name] for name in ("id", "type", "prefLabel", "definition"))
