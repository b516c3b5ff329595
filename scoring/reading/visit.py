"""The visit, which is what the reading rule makes of events."""

import msgspec

from lector.scoring.reading.events import Material


class Visit(msgspec.Struct, gc=False):
    """An unbroken stay on one page. `page` is None where the events do not say which page it was."""

    material: Material
    page: int | None
    start_us: int
    end_us: int
