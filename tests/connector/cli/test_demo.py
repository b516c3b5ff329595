import pytest

from lector.connector.pipeline.outline_edits import edit_topics
from lector.connector.pipeline.topic_choices import stored_choices
from lector.connector.store.migrate import open_store
from lector.connector.store.queries.courses import find_course
from tests.connector.site import lector, rows_of

pytestmark = pytest.mark.slow


def test_a_second_run_keeps_the_teacher_s_changes_unless_it_is_fresh(tmp_path):
    def demo(method, *more):
        said = lector("demo", "--dir", tmp_path, "--method", method, *more).stderr
        with open_store(str(tmp_path / "lector.db")) as store, store.read() as db:
            hidden = stored_choices(db, find_course(db, None).number).teachers.hide
        rows = rows_of(lector("export", "topic-times", "--db", tmp_path / "lector.db").stdout)
        return "Keeping the demo" in said, hidden, rows

    first = demo("titles")[2]
    results, asked = (
        rows_of(lector("export", name, "--db", tmp_path / "lector.db").stdout)
        for name in ("quiz-results", "questions")
    )
    assert {row["outcome"] for row in results} == {"wrong", "unread", "fine", "unanswered"}
    assert {row["released"] for row in asked} == {"true", "false"}
    with open_store(str(tmp_path / "lector.db")) as store, store.read() as db:
        edit_topics(store, find_course(db, None).number, "hide", ["recursion"])
    assert demo("titles") == (True, ("recursion",), first)

    kept, hidden, restated = demo("tfidf")
    assert (kept, hidden) == (True, ("recursion",))
    assert {row["topic"] for row in restated} != {row["topic"] for row in first}
    totals = [sum(float(row["seconds"]) for row in rows) for rows in (first, restated)]
    assert totals[0] == pytest.approx(totals[1])
    assert demo("titles", "--fresh")[:2] == (False, ())
