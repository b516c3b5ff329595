"""Shows a teacher how one student is doing."""

from fastapi import APIRouter, Response

from lector.connector.access.decks import open_decks
from lector.connector.analytics.contacts import past_contacts
from lector.connector.analytics.data_quality import files_outside
from lector.connector.analytics.quizzes import own_results
from lector.connector.analytics.student_reading import student_reading
from lector.connector.web.context import PageError
from lector.connector.web.current_user import TheUser

router = APIRouter(prefix="/teacher/{course:int}")


@router.get("/students/{number:int}")
def one_student(user: TheUser, number: int, week: int = 0) -> Response:
    with user.store.read() as db:
        scope = user.scope(db, week)
        if not (student := scope.students.get(number)):
            raise PageError(404, "not_found")
        reading = student_reading(db, scope, open_decks(db, user), number)
        days = (scope.week.first, scope.week.last) if scope.week else None
        values = {
            "files": files_outside(db, user.course, number, days),
            "contacts": past_contacts(db, user.course.number, [number]).get(number, []),
            "results": own_results(db, user.course, number, released_only=False),
        }
    return user.page("one_student.html", 200, scope=scope, student=student, reading=reading, **values)
