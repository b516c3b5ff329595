"""Marks and deadlines, from the replies of a real Moodle. Those about assignments follow its manual."""

from dataclasses import replace

import pytest

from lector.adapters.moodle.client import ASSIGNMENTS, GRADES, QUIZZES
from lector.connector.admin.erasure import forget
from lector.connector.store.queries.activity import course_tasks
from lector.connector.store.queries.courses import all_courses
from lector.connector.store.results import save_gradebook
from lector.scoring.reading.events import SECOND
from tests.connector.lms import parsed, statement
from tests.connector.site import Site

DUE = 1_798_400_000


@pytest.fixture(autouse=True)
def wide(moodle):
    moodle.replay_wire()
    moodle.offer(GRADES, moodle.wire("grade-items", GRADES, "wide"))
    moodle.offer(QUIZZES, quizzes := moodle.wire("quizzes", QUIZZES, "wide"))
    quizzes["quizzes"][0]["timeclose"] = DUE
    essays = [{"cmid": 30, "name": "Q&amp;A", "duedate": DUE + 1}, {"cmid": 31, "nosubmissions": 1}]
    moodle.offer(ASSIGNMENTS, {"courses": [{"assignments": essays}]})


def test_tasks_have_deadlines_hand_ins_and_marks(look):
    tasks = {task.name: task for task in look().tasks}
    quiz = tasks["Quiz 1: Agents and search"]
    assert set(tasks) == {quiz.name, "Q&A", "Read: Week 1 Agents", "Reading: whole course"}
    assert (quiz.due_us, tasks["Q&A"].due_us) == (DUE * SECOND, (DUE + 1) * SECOND)
    assert [round(one.score, 3) for one in quiz.grades] == [1, 0.333, 0.667]
    assert (quiz.grades[0].handed_in_us, quiz.grades[0].marked_us) == (
        1798275078 * SECOND,
        1798275079 * SECOND,
    )


def test_a_refusal_of_deadlines_keeps_the_marks(moodle, look):
    moodle.offer(QUIZZES, {"exception": "moodle_exception", "errorcode": "nopermissions", "message": "No"})
    listing = look()
    assert any("Deadlines are left out" in warning for warning in listing.warnings)
    assert [len(task.grades) for task in listing.tasks if "Quiz" in task.name] == [3]


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path, str(tmp_path / "lector.db")) as made:
        yield made


def test_the_gradebook_adds_only_what_no_statement_told(site, moodle, connect):
    (source,) = connect().courses()
    site.refresh([source])
    quiz = f"{moodle.url}/mod/quiz/view.php?id=11"
    told = statement(
        "4", "completed", quiz, 5 * SECOND, course=source.origin, result={"score": {"scaled": 1}}
    )
    told["actor"]["account"]["homePage"] = moodle.url
    site.runner.ingest(parsed(site, [told]))
    forget(site.store, "6", void=False)
    with site.store.write(exclusive=True) as db:
        (course,) = all_courses(db)
        before = {task.id: task for task in course_tasks(db, course)}[quiz]
        save_gradebook(db, course.number, [replace(task, due_us=None) for task in source.listing().tasks])
        after = {task.id: task for task in course_tasks(db, course)}[quiz]
    assert (before.due_us, after) == (DUE * SECOND, before._replace(due_us=None))
    shown = [(one.handed_in, one.score and round(one.score, 3)) for one in after.results]
    assert shown == [(True, 1), (True, None), (False, 0.333)]
