"""Asks Moodle which courses the settings name, by id and by category."""

from collections.abc import Iterator, Sequence, Set

from lector.adapters.moodle.client import CATEGORIES, COURSES, MoodleClient
from lector.adapters.moodle.errors import PHP_ERROR, MoodleError
from lector.adapters.moodle.responses import Category, CourseInfo, Courses
from lector.adapters.moodle.settings import MoodleSettings

_IDS_PER_CALL = 200
# With more categories than this, one call for the whole site costs fewer rows in Moodle's log.
_MOST_CATEGORY_CALLS = 5


class CourseList:
    """Lists the courses to follow. `warnings` says what the last listing may have missed."""

    def __init__(self, client: MoodleClient, settings: MoodleSettings) -> None:
        self._client = client
        self._settings = settings
        self._missing: set[int] = set()
        self.warnings: list[str] = []

    def fetch(self, functions: Set[str]) -> dict[int, CourseInfo | str]:
        """Return each course by number, or why it cannot be listed. Raises MoodleError."""
        ids, self.warnings = self._settings.courses, []
        found: dict[int, CourseInfo | str] = {
            number: f"Moodle lists no course {number} for this token. If the course was deleted, "
            "take it out of moodle.courses."
            for number in ids
        }
        together = [number for number in ids if number not in self._missing]
        batches = [together[i : i + _IDS_PER_CALL] for i in range(0, len(together), _IDS_PER_CALL)]
        for batch in (*batches, *([number] for number in self._missing)):
            found.update(self._by_ids(batch))
        self._missing = {number for number, info in found.items() if isinstance(info, str)}
        if self._settings.categories:
            found |= {info.id: info for info in self._in_categories(self._categories(functions))}
        elif not ids:
            # A course that the token may not enter comes without its details.
            found |= {info.id: info for info in self._courses() if info.format}
        return found

    def _by_ids(self, ids: Sequence[int]) -> Iterator[tuple[int, CourseInfo | str]]:
        """Ask for several courses. One that was deleted fails the whole call, which is then halved."""
        try:
            infos = self._courses(field="ids" if len(ids) > 1 else "id", value=",".join(map(str, ids)))
        except MoodleError as error:
            if error.code not in (PHP_ERROR, "invalidrecord"):
                raise
            if len(ids) == 1:
                yield ids[0], str(error)
            else:
                yield from self._by_ids(ids[: len(ids) // 2])
                yield from self._by_ids(ids[len(ids) // 2 :])
        else:
            yield from ((info.id, info) for info in infos)

    def _categories(self, functions: Set[str]) -> set[int]:
        """Return the categories that the settings name, and all below them."""
        named = set(self._settings.categories)
        if CATEGORIES not in functions:
            self.warnings.append(f"Subcategories are not followed: add {CATEGORIES} to the token's service.")
            return named
        categories = self._client.call(CATEGORIES, list[Category])
        self.warnings += [
            f"Moodle lists no category {number} for this token. Check moodle.categories, and allow "
            "moodle/category:viewhiddencategories if the category is hidden."
            for number in sorted(named - {category.id for category in categories})
        ]
        paths = {str(number) for number in named}
        return named | {category.id for category in categories if paths & set(category.path.split("/"))}

    def _in_categories(self, categories: Set[int]) -> list[CourseInfo]:
        if len(categories) > _MOST_CATEGORY_CALLS:
            return [info for info in self._courses() if info.categoryid in categories]
        return [info for one in sorted(categories) for info in self._courses(field="category", value=one)]

    def _courses(self, **query: object) -> list[CourseInfo]:
        return [info for info in self._client.call(COURSES, Courses, query).courses if info.format != "site"]
