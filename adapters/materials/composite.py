"""A course whose decks are in two places."""

from dataclasses import dataclass, replace
from datetime import date

from lector.adapters.materials.base import CourseSource, Listing


@dataclass(frozen=True, slots=True)
class JoinedSource:
    """The course, its dates and its roster come from `main`; `further` adds its decks."""

    main: CourseSource
    further: CourseSource

    @property
    def origin(self) -> str:
        return self.main.origin

    @property
    def last_day(self) -> date | None:
        return self.main.last_day

    def listing(self) -> Listing:
        main, further = self.main.listing(), self.further.listing()
        # Both places may number their decks from 1, and `main` cannot tell who may see the other's.
        decks = (replace(deck, key=f"+{deck.key}", withheld=True) for deck in further.decks)
        return replace(main, decks=(*main.decks, *decks), warnings=(*main.warnings, *further.warnings))
