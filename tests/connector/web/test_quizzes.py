"""Quiz results, from statements to the pages, the exports, the API and the advice."""

import json
import uuid
from random import Random
from urllib.parse import urljoin

import pytest
from sqlalchemy import select

from lector.connector.admin.activity_retention import purge_activity
from lector.connector.admin.erasure import forget
from lector.connector.analytics.roster import students_of
from lector.connector.pipeline.quizzes import match_new_questions
from lector.connector.store.annotations import Annotation, save
from lector.connector.store.queries.courses import find_course
from lector.connector.store.queries.units import course_units
from lector.connector.store.schema.activity import questions
from lector.scoring.errors import LectorError
from lector.scoring.quizzes.matching import match_questions
from lector.scoring.reading.events import DAY
from tests.connector.lms import COURSE, QUIZ, parsed, recorded, statement
from tests.connector.site import HOME, at, lector, rows_of, sitting
from tests.connector.web.people import enrol, launch
from tests.connector.web.test_api import caller, every
from tests.connector.web.test_pages import table, tree

pytestmark = pytest.mark.slow

TITLES = ["Recursion", "Closures", "Monads", "Functors"]
TEXTS = {1: "Does recursion stop, zebra?", 2: "What do monads bind, <b>zebra</b>?", 3: "=Is a zebra striped?"}
READ, ASKED, LATER = (f"2024-04-{day}T09:00" for day in (10, 11, 12))


def answer(tool, name, question, right, time=ASKED, quiz=QUIZ):
    parent = {"id": quiz, "definition": {"name": {"en": "Quiz 1" if quiz == QUIZ else "Quiz 2"}}}
    return statement(
        *(name, "answered", f"{HOME}/question/question.php?id={question}", time + "Z"),
        id=str(uuid.uuid5(uuid.NAMESPACE_URL, f"{name} {question} {time} {quiz}")),
        course=tool.course(2),
        parents=[parent],
        definition={"name": {"en": f"Q{question}"}, "description": {"en": TEXTS[question]}},
        result={} if right is None else {"success": right},
    )


def cut(tool, *units):
    choices = "".join(
        f'[[decks."a.md".units]]\nstart = {first}\nthrough = {last}\nname = "{name}"\n'
        for first, last, name in units
    )
    tool.site.describe(f'id = "{tool.course(2)}"\n{choices}', course="2")
    tool.site.refresh()


def match(site):
    """Match in this process, and return how many questions that took."""
    asked = []

    def matcher(decks, matrix, texts, _):
        asked.extend(texts)
        return match_questions(decks, matrix, texts, None)

    assert not any(match_new_questions(site.store, site.settings.model, matcher))
    return len(asked)


def taught(tool):
    """Two units and a question on each. Late reads after the quiz, and Flick only flicks through."""
    tool.site.deck("a.md", TITLES, course="2", modified="2020-01-01")
    cut(tool, (1, 2, "Basics"), (3, 4, "Effects"))
    marks = {"fine": True, "wrong": False, "again": False, "late": False, "flick": True, "typed": None}
    answers = [answer(tool, name, 1, right) for name, right in marks.items()]
    answers += [answer(tool, "again", 1, True, LATER), answer(tool, "fine", 1, None, LATER)]
    answers += [answer(tool, "wrong", 2, False), answer(tool, "wrong", 3, False)]
    Random(1).shuffle(answers)
    tool.site.process(
        *(sitting(name, "a.md", READ, [30, 30]) for name in ("fine", "wrong", "again", "typed", "absent")),
        sitting("late", "a.md", LATER, [60, 60]),
        sitting("flick", "a.md", READ, [2, 2, 2, 2]),
        parsed(tool.site, answers + answers[:3]),
    )
    assert (match(tool.site), match(tool.site)) == (3, 0)
    return tool.launched("9,Instructor,2")


def exported(tool, name):
    return rows_of(lector("export", name, "--db", tool.site.database).stdout)


def outcomes(tool, unit):
    return {row["learner"]: row["outcome"] for row in exported(tool, "quiz-results") if row["unit"] == unit}


def matches(tool):
    return {row["name"]: (row["match"], row["unit"], row["topic"]) for row in exported(tool, "questions")}


def submit(browser, page, button, **fields):
    (form,) = tree(page).xpath(f"//form[.//button[starts-with(., '{button}')]]")[:1]
    (pressed,) = form.xpath(f".//button[starts-with(., '{button}')]")
    data = {**form.fields, pressed.get("name"): pressed.get("value"), **fields}
    return browser.post(urljoin(str(page.url), form.action), data=data)


def follow(browser, page, text):
    return browser.get(urljoin(str(page.url), tree(page).xpath(f"//a[contains(., '{text}')]/@href")[0]))


def test_hidden_slides_need_not_be_read(sqlite_tool):
    tool = sqlite_tool
    tool.site.deck("a.md", [*TITLES[:2], "", "", "", "", TITLES[2]], course="2", modified="2020-01-01")
    cut(tool, (1, 7, "Basics"))
    tool.site.process(
        sitting("most", "a.md", READ, [30, 30]),
        sitting("some", "a.md", READ, [30]),
        parsed(tool.site, [answer(tool, name, 1, False) for name in ("most", "some")]),
    )
    match(tool.site)
    assert outcomes(tool, "Basics") == {"most": "wrong", "some": "unread"}


def test_a_teacher_sees_one_student_s_results_by_unit(sqlite_tool):
    teacher = taught(sqlite_tool)
    page = follow(teacher, teacher.get("heat"), "again")
    assert tree(page).xpath("//dt[.='Quizzes']/../dd/text()") == ["1 of 1 right"]
    units = table(page, "//*[@id='units']")[1:]
    assert [(row[0], row[-1]) for row in units] == [
        ("Basics pp. 1–2", "1 of 1 right"),
        ("Effects pp. 3–4", ""),
    ]


def test_each_student_is_in_one_group_for_each_unit_everywhere(tool):
    teacher = taught(tool)
    assert outcomes(tool, "Basics") == {
        **{"fine": "fine", "again": "fine", "wrong": "wrong"},
        **{"late": "unread", "flick": "unread", "typed": "unanswered", "absent": "unanswered"},
    }
    assert matches(tool) == {
        "Q1": ("matched", "Basics", "Recursion"),
        "Q2": ("matched", "Effects", "Monads"),
        "Q3": ("open", "", ""),
    }
    page = teacher.get("quizzes")
    assert [row[2:] for row in table(page, "//*[@id='units']")[1:]] == [
        ["1", "2", "2", "2", "67%", "50%"],
        ["0", "7", "0", "0", "–", "0%"],
    ]
    assert "One question fits no unit" in page.text and "For one question, the platform" in page.text
    unit = follow(teacher, page, "Basics")
    assert table(unit, "//*[@id='students']")[1:] == [["wrong", "1 min", "0 of 1 right"]]
    assert table(unit, "//*[@id='topics']") == [["Recursion", "", "3 of 5 right"]]
    assert [row[0] for row in table(follow(teacher, unit, "Did not read"), "//*[@id='students']")[1:]] == [
        "flick",
        "late",
    ]
    api = caller(tool, "--all-courses")
    home = f"courses/{teacher.home.split('/')[-2]}"
    for name, columns in (
        ("quiz-results", ("learner", "unit", "outcome", "seconds", "right", "wrong")),
        ("questions", ("question_id", "unit", "topic", "match", "answered", "right", "wrong")),
        ("answers", ("learner", "question_id", "unit", "topic", "right", "released")),
    ):
        rows = exported(tool, name)
        assert rows_of(teacher.get(f"quizzes/{name}.csv").content.decode("utf-8-sig")) == rows
        served = every(api, f"{home}/{name}", limit=3)
        assert sorted([str("" if one[c] is None else one[c]).lower() for c in columns] for one in served) == (
            sorted([row[c].lower() for c in columns] for row in rows)
        )
    assert exported(tool, "questions")[2]["text"] == f"'{TEXTS[3]}"
    assert [one["outcome"] for one in every(api, f"{home}/quiz-results", learner="wrong")] == [
        "wrong",
        "unread",
    ]


def test_a_teacher_s_correction_counts_at_once_and_outlasts_a_new_outline(sqlite_tool):
    tool, teacher = sqlite_tool, taught(sqlite_tool)
    page = follow(teacher, follow(teacher, teacher.get("quizzes"), "Choose its unit"), "striped")
    effects = tree(page).xpath("//option[starts-with(., 'Effects')]/@value")[0]
    assert submit(teacher, page, "Save", unit="999").status_code == 409
    page = submit(teacher, page, "Save", unit=effects)
    page = submit(teacher, page, "Save", topic=tree(page).xpath("//option[.='Functors']/@value")[0])
    submit(teacher, follow(teacher, teacher.get("quizzes/questions"), "recursion stop"), "Save", unit="0")
    assert (matches(tool)["Q1"], matches(tool)["Q3"]) == (
        ("chosen", "", ""),
        ("chosen", "Effects", "Functors"),
    )
    assert not outcomes(tool, "Basics")

    cut(tool, (1, 4, "Basics"))
    assert match(tool.site) == 3
    assert [one[:2] for one in matches(tool).values()] == [
        ("chosen", ""),
        ("matched", "Basics"),
        ("chosen", "Basics"),
    ]
    submit(teacher, page, "Use Lector")
    assert matches(tool)["Q3"] == ("open", "", "")


def test_results_reach_a_student_only_while_released_and_a_question_never(sqlite_tool):
    tool, teacher = sqlite_tool, taught(sqlite_tool)
    student, api = tool.launched("wrong,Learner,2"), caller(tool, "--all-courses")
    home = f"courses/{teacher.home.split('/')[-2]}"

    def told():
        pages = [student.get(path).text for path in ("", "?lang=ja", "decks", "search?q=striped&lang=en")]
        command = lector("review", "wrong", "--db", tool.site.database, "--course", tool.course(2)).stdout
        (review,) = every(api, f"{home}/review", learner="wrong")
        assert "zebra" not in " ".join(
            [*pages, command, json.dumps(review), json.dumps(tool.site.statements())]
        )
        return (
            pages[0].count("got a quiz question on this wrong") + pages[0].count("Quiz: 0 of 1 right"),
            [row["topic"] for row in rows_of(command) if "quiz" in row["reason"]],
            [(one["topic"], one["slides"][0]["page"]) for one in review["topics"] if one["kind"] == "wrong"],
            len(every(api, f"{home}/answers", released_only=True, learner="wrong")),
        )

    assert told() == (0, [], [], 0)
    page = submit(teacher, teacher.get("quizzes"), "Release")
    assert told() == (4, ["Recursion", "Monads"], [("Recursion", 1), ("Monads", 3)], 3)
    tool.site.process(parsed(tool.site, [answer(tool, "wrong", 1, True, LATER, quiz=f"{QUIZ}2")]))
    match(tool.site)
    assert told()[1] == ["Recursion", "Monads"]
    submit(teacher, page, "Take back")
    assert told() == (0, [], [], 0)
    for path in ("quizzes", "quizzes/questions", "quizzes/questions.csv"):
        assert student.get(teacher.home + path).status_code == 403
        assert student.get(path).status_code == 404


def test_without_a_roster_one_who_answers_and_never_reads_is_listed(sqlite_tool):
    tool, teacher = sqlite_tool, taught(sqlite_tool)
    tool.site.process(parsed(tool.site, [answer(tool, name, 1, False) for name in ("never", "9")]))
    assert {name: one for name, one in outcomes(tool, "Basics").items() if name in ("never", "9")} == {
        "never": "unread"
    }
    assert "never" in follow(teacher, follow(teacher, teacher.get("quizzes"), "Basics"), "Did not read").text
    enrol(tool, ["fine", "wrong", "again", "late", "flick", "typed", "absent"])
    launch(tool, "tina,Instructor,2", roster=True)
    tool.site.refresh()
    assert "never" not in outcomes(tool, "Basics")


def test_a_non_editing_teacher_sees_only_their_own_groups_answers(sqlite_tool):
    taught(sqlite_tool)
    enrol(sqlite_tool, ["fine", "wrong", "late", "tom"])
    launch(sqlite_tool, "tina,Instructor,2", roster=True)
    launch(sqlite_tool, "late,Learner,2", groups="1")
    tom = launch(sqlite_tool, "tom,Instructor,2", groups="1", roster=True)
    assert {row["learner"] for row in rows_of(tom.get("quizzes/answers.csv").text)} == {"late"}
    assert table(tom.get("quizzes"), "//*[@id='units']")[1][2:] == ["0", "1", "0", "0", "–", "0%"]
    assert "quizzes/release" not in tom.get("quizzes").text


def test_i_don_t_get_this_comes_first_for_the_student_and_is_told_to_no_teacher(sqlite_tool):
    tool, teacher = sqlite_tool, taught(sqlite_tool)
    submit(teacher, teacher.get("quizzes"), "Release")
    with tool.site.store.write() as db:
        course = find_course(db, tool.course(2)).number
        (learner,) = (one.number for one in students_of(db, course) if one.learner == "wrong")
        unit = course_units(db, course)[1]
        save(
            db,
            Annotation(
                course, learner, "x", unit.deck.number, unit.slides[1], "stuck", *[""] * 4, 1, 1, False
            ),
        )
    advised = tree(tool.launched("wrong,Learner,2").get("")).xpath("//*[@class='advice']//h3/text()")
    assert advised[:3] == ["Recursion", "Functors", "Monads"]
    (review,) = every(caller(tool, "--all-courses"), f"courses/{course}/review", learner="wrong")
    assert "stuck" not in {one["kind"] for one in review["topics"]}


def test_voids_erasure_and_retention_take_answers_away(tool):
    teacher = taught(tool)
    void = statement("x", "voided", answer(tool, "again", 1, True, LATER)["id"], LATER + "Z", course=None)
    void["object"] = {"objectType": "StatementRef", "id": void["object"]["id"]}
    tool.site.process(parsed(tool.site, [void]))
    assert outcomes(tool, "Basics")["again"] == "wrong"

    forget(tool.site.store, f"account {tool.platform.url} wrong", void=False)
    assert "wrong" not in {row["learner"] for row in exported(tool, "answers")}
    assert list(matches(tool)) == ["Q1"]

    list(purge_activity(tool.site.store, at(LATER) // DAY + 1))
    with tool.site.store.read() as db:
        assert not db.execute(select(questions)).all()
    assert "No quiz answers" in teacher.get("quizzes").text


def test_a_failed_match_leaves_the_questions_waiting_and_says_so(sqlite_tool):
    def failing(*_):
        raise LectorError("no memory")

    tool, site = sqlite_tool, sqlite_tool.site
    site.process(parsed(site, [answer(tool, "a", 1, True)]))
    problems = list(filter(None, match_new_questions(site.store, site.settings.model, failing)))
    assert problems == [f"The quiz questions of {tool.course(2)} could not be matched: no memory"]
    assert "One new question will be matched" in tool.launched("9,Instructor,2").get("quizzes").text
    assert match(site) == 1


def test_what_a_real_moodle_sent_gives_results_through_the_commands(sqlite_site, shared):
    site = sqlite_site
    site.deck("1.md", ["Rational agents\n\nAn agent maximises its expected performance."])
    site.deck("2.md", ["Breadth-first search\n\nIt is complete."])
    site.deck("3.md", ["Heuristics\n\nAn admissible heuristic never overestimates."])
    site.describe(f'id = "{COURSE}"\n')
    (log := site.folder / "log.jsonl").write_text("\n".join(map(json.dumps, recorded(shared))))
    lector("process", site.courses / "c", log, "--db", site.database, "--method", "titles")
    rows = rows_of(lector("export", "questions", "--db", site.database).stdout)
    assert [(row["quiz"][:6], row["name"], row["material"]) for row in rows] == [
        ("Quiz 1", "Rational agent", "1.md"),
        ("Quiz 1", "BFS", "2.md"),
        ("Quiz 1", "Heuristic", "3.md"),
    ]
    assert [(row["answered"], row["right"], row["wrong"]) for row in rows] == [
        ("3", "2", "1"),
        ("3", "2", "1"),
        ("3", "0", "0"),
    ]
