"""The parts of Moodle's replies that we use. Names in them are HTML-escaped."""

from msgspec import UNSET, Struct, UnsetType


class Function(Struct, frozen=True):
    name: str


class SiteInfo(Struct, frozen=True):
    siteurl: str
    functions: list[Function]
    release: str = ""
    downloadfiles: int = 0


class CourseInfo(Struct, frozen=True):
    """A course. If the token may not enter it, only its names are given."""

    id: int
    fullname: str = ""
    shortname: str = ""
    idnumber: str | None = None
    format: str | None = None
    startdate: int | None = None
    enddate: int | None = None
    visible: int | None = None
    lang: str | None = None
    categoryid: int | None = None
    groupmode: int | None = None


class Category(Struct, frozen=True):
    id: int
    path: str
    """The ids from the top down to its own, such as `/2/3`."""


class Courses(Struct, frozen=True):
    courses: list[CourseInfo]


class File(Struct, frozen=True):
    filename: str | None = None
    filepath: str | None = None
    filesize: int = 0
    fileurl: str | None = None
    timemodified: int | None = None
    sortorder: int | None = None
    isexternalfile: bool = False
    content: str | None = None


class Module(Struct, frozen=True):
    id: int
    modname: str
    name: str = ""
    instance: int | None = None
    contextid: int | None = None
    visible: int = 0
    visibleoncoursepage: int = 1
    uservisible: bool = False
    availability: str | UnsetType | None = UNSET
    availabilityinfo: str | None = None
    contents: list[File] | None = None


class Section(Struct, frozen=True):
    id: int
    modules: list[Module]
    name: str = ""
    visible: int = 0
    uservisible: bool = False
    hiddenbynumsections: int = 0
    availabilityinfo: str | None = None
    component: str | None = None
    itemid: int | None = None
    section: int = 0
    """Its place on the course page. The general section is 0."""


class CourseModule(Struct, frozen=True):
    groupingid: int


class CourseModuleReply(Struct, frozen=True):
    cm: CourseModule


class SectionState(Struct, frozen=True):
    id: int | str
    hasrestrictions: bool = True


class EditorState(Struct, frozen=True):
    section: list[SectionState]


class Chapter(Struct, frozen=True):
    title: str
    href: str
    hidden: int | str = 0
    subitems: list["Chapter"] = []


class H5pActivity(Struct, frozen=True):
    coursemodule: int
    package: list[File]


class H5pActivities(Struct, frozen=True):
    h5pactivities: list[H5pActivity]


class UserRole(Struct, frozen=True):
    shortname: str


class Group(Struct, frozen=True):
    id: int
    name: str


class Grouping(Struct, frozen=True):
    groups: list[Group] = []


class User(Struct, frozen=True):
    id: int
    username: str = ""
    fullname: str = ""
    roles: list[UserRole] = []
    groups: list[Group] = []


class GradeItem(Struct, frozen=True):
    itemtype: str
    graderaw: float | None = None
    gradedategraded: int | None = None
    grademin: float | None = None
    grademax: float | None = None
    percentageformatted: str | None = None
    id: int = 0
    itemname: str | None = None
    itemmodule: str | None = None
    itemnumber: int | None = None
    cmid: int | None = None
    gradedatesubmitted: int | None = None


class UserGrades(Struct, frozen=True):
    userid: int
    gradeitems: list[GradeItem]


class GradeReport(Struct, frozen=True):
    usergrades: list[UserGrades]


class Quiz(Struct, frozen=True):
    coursemodule: int
    name: str = ""
    timeclose: int | None = None


class Quizzes(Struct, frozen=True):
    quizzes: list[Quiz]


class Assignment(Struct, frozen=True):
    cmid: int
    name: str = ""
    duedate: int | None = None
    nosubmissions: int = 0


class CourseAssignments(Struct, frozen=True):
    assignments: list[Assignment]


class Assignments(Struct, frozen=True):
    courses: list[CourseAssignments]


class ErrorReply(Struct, frozen=True):
    """An error, which comes with status 200. Functions fill `message`, downloads `error`."""

    errorcode: str = ""
    exception: str = ""
    message: str = ""
    error: str = ""
