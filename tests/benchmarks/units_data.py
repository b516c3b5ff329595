"""The decks whose sections are known, with and without their authors' marks.

`outlines/` holds model-labelled section starts for the shared courses that have no `outline.csv`.
"""

from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

import numpy as np

from lector.adapters.csv.table import read_table
from lector.connector.config.loader import load_settings
from lector.connector.offline.course_folder import CourseFolders
from lector.connector.pipeline.refresh.build_matrix import open_encoder
from lector.scoring.slides import Deck
from lector.scoring.topics.pipeline import METHODS, compute_matrix, read_corpus
from lector.scoring.units.agendas import recurring_agendas
from lector.scoring.units.frames import frames_of
from tests.conftest import SHARED

SAME_AUTHOR = {"en-data-mining-pptx": "en-ai", "ja-git-pptx": "ja-simulation"}


def author_of(course):
    return SAME_AUTHOR.get(course, course)


@dataclass(frozen=True)
class Outlined:
    """A deck, its slides' vectors, and the first pages of its sections after the first."""

    course: str
    by_author: bool
    deck: Deck
    vectors: np.ndarray | None
    starts: list[int]

    @property
    def author(self):
        return author_of(self.course)

    def without_contents(self):
        sections = tuple(one for one in self.deck.sections if one.mark != "contents")
        return replace(self, deck=replace(self.deck, sections=sections))

    def without_marks(self):
        """Also drop the running header, and delete the dividers and every copy of a recurring agenda."""
        frames = frames_of(self.deck.slides)
        agendas, dividers = (
            recurring_agendas(frames),
            {s.page for s in self.deck.sections if s.mark == "divider"},
        )
        pages = range(1, frames.page_count + 1)
        kept = np.array([page for page in pages if page not in dividers and frames.at(page) not in agendas])
        starts = {int(np.searchsorted(kept, page)) + 1 for page in self.starts} - {1, len(kept) + 1}
        deck = Deck(self.deck.name, tuple(self.deck.slides[page - 1] for page in kept))
        return replace(self, deck=deck, vectors=self.vectors[kept - 1], starts=sorted(starts))


def shared_courses():
    """Yield each course's name, its decks, its matrix and its slides' vectors."""
    settings = load_settings()
    encoder = open_encoder(settings.model, settings.cache_dir)
    for folder in sorted((SHARED / "courses").iterdir()):
        _, decks = CourseFolders(settings).read(folder / "materials")
        corpus = read_corpus(decks, settings.model, cache=encoder.cache)
        vectors = METHODS["lector"].score(corpus, settings.model, encoder).vectors
        yield folder.name, decks, compute_matrix(decks, settings.model, encoder, cache=encoder.cache), vectors


def outlined(courses):
    for name, decks, _, vectors in courses:
        own = SHARED / "courses" / name / "outline.csv"
        path = own if own.exists() else Path(__file__).with_name("outlines") / f"{name}.csv"
        rows = list(read_table(path, ("material", "first_page")))
        for deck, end in zip(decks, accumulate(len(deck.slides) for deck in decks), strict=True):
            if pages := [int(row["first_page"]) for row in rows if row["material"] == deck.name]:
                yield Outlined(name, own.exists(), deck, vectors[end - len(deck.slides) : end], pages[1:])
