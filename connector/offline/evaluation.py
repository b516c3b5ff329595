"""Compares methods on courses that have keywords or labelled slides."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import fmean
from typing import get_args

from lector.adapters.csv.topics import read_slide_labels, read_topic_list
from lector.adapters.materials.base import ListedCourse
from lector.connector.config.settings import Settings
from lector.connector.offline.course_folder import CourseFolders
from lector.connector.pipeline.refresh.build_matrix import build_matrix
from lector.scoring.errors import UsageError
from lector.scoring.matrix import Matrix
from lector.scoring.progress import Progress
from lector.scoring.slides import Deck
from lector.scoring.topics.metrics import Labels, SlideLabels, course_scores, slide_score
from lector.scoring.topics.options import MethodName, ModelOptions

COLUMNS = ("course", "method", "F@5", "F@10", "F@15", "best F", "mean F", "slide F@3")
_HALVES = {"importance": 1.0, "similarity": 0.0}
"""The paper's two scores alone, by their value of d."""
METHODS: tuple[str, ...] = (*get_args(MethodName), *_HALVES)
_FILES = ("keywords.txt", "slide-topics.csv")

Figures = Sequence[float | None]


@dataclass(frozen=True, slots=True)
class LabelledCourse:
    name: str
    course: ListedCourse
    decks: Sequence[Deck]
    keywords: Labels | None
    labels: SlideLabels | None

    def figures(self, matrix: Matrix) -> Figures:
        """Return the figures of `COLUMNS`, with None where the course has no such labels."""
        ranked = [topic.phrase for topic in matrix.topics[:100]]
        course = astuple(course_scores(ranked, self.keywords)) if self.keywords else (None,) * 5
        return (*course, slide_score(matrix, self.labels) if self.labels else None)


def variant(settings: Settings, name: str) -> ModelOptions:
    options = settings.model
    if name not in _HALVES:
        return settings.with_method(name, *_HALVES).model
    paper = options.paper.model_copy(update={"d": _HALVES[name]})
    return options.model_copy(update={"method": "paper", "paper": paper})


def courses_in(folder: Path) -> list[Path]:
    """Return the folder if it has label files, else its subfolders that have some, else the folder."""
    for pattern in ("", "*/"):
        if found := sorted({file.parent for name in _FILES for file in folder.glob(pattern + name)}):
            return found
    return [folder]


def read_labelled(
    folders: CourseFolders,
    folder: Path,
    keywords: Path | None = None,
    labels: Path | None = None,
    encoding: str = "utf-8",
) -> LabelledCourse:
    """Read the decks in `folder` or its `materials`. Label files that are not given lie beside either."""
    folder = folder.resolve()
    home = folder.parent if folder.name == "materials" else folder
    found = [next((p for p in (folder / name, home / name) if p.is_file()), None) for name in _FILES]
    keywords, labels = keywords or found[0], labels or found[1]
    if not keywords and not labels:
        raise UsageError(f"{folder} holds neither {' nor '.join(_FILES)}. Give --keywords or --labels.")
    course, decks = folders.read(home / "materials" if (home / "materials").is_dir() else home)
    return LabelledCourse(
        home.name,
        course,
        decks,
        read_topic_list(keywords, encoding) if keywords else None,
        read_slide_labels(labels, decks, encoding) if labels else None,
    )


def compare(
    courses: Sequence[LabelledCourse],
    variants: Mapping[str, ModelOptions],
    cache_dir: Path,
    progress: Progress,
) -> Iterator[Sequence[object]]:
    """Yield a row for each course and method, then each method's mean over the courses."""
    figures: dict[str, list[Figures]] = {name: [] for name in variants}
    for labelled in courses:
        for name, options in variants.items():
            progress("Evaluating", sum(map(len, figures.values())), len(courses) * len(variants))
            course = labelled.course
            matrix = build_matrix(
                labelled.decks,
                options,
                choices=course.topics,
                language=course.language,
                cache_dir=cache_dir,
                progress=progress,
            )
            figures[name].append(labelled.figures(matrix))
            yield (labelled.name, name, *mean_figures(figures[name][-1:]))
    if len(courses) > 1:
        yield from (("mean", name, *mean_figures(rows)) for name, rows in figures.items())


def mean_figures(rows: Sequence[Figures]) -> Figures:
    columns = ([figure for figure in column if figure is not None] for column in zip(*rows, strict=True))
    return [round(fmean(column), 1) if column else None for column in columns]
