"""Renders each page of a Markdown deck, a Moodle Book or an H5P presentation as safe HTML."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from zipfile import ZipFile

from lector.adapters.documents import h5p, moodle_book
from lector.adapters.documents.formats import MARKDOWN_SUFFIXES, TEXT_SUFFIXES, cause_of
from lector.adapters.documents.images import DeckImage, image_file, local_name, packed_images
from lector.adapters.documents.limits import DeckLimits, UnreadableDeck
from lector.adapters.documents.markdown import deck as markdown
from lector.adapters.documents.markdown.tools import MarkdownTool
from lector.adapters.documents.rendered import RenderedDeck
from lector.adapters.documents.safe_html import HIGHLIGHTER, safe_html
from lector.scoring.errors import LectorError

_FindImage = Callable[[str], str | None]


def render_deck(
    path: Path, limits: DeckLimits = DeckLimits(), tool: MarkdownTool | None = None
) -> RenderedDeck:
    """Render the pages whose text `read_deck` gives. Raises LectorError for a bad file.

    Works in this process, with no limit on time: `sandbox.rendered_deck` guards against crashes and hangs.
    """
    images: dict[str, int] = {}

    def index(find: _FindImage, address: str) -> int | None:
        name = find(address)
        return images.setdefault(name, len(images)) if name else None

    try:
        limits.check_bytes(path.stat().st_size)
        pages = tuple(safe_html(page, partial(index, find)) for page, find in _pages(path, limits, tool))
    except Exception as error:  # A parser fed a damaged file may raise anything.
        raise LectorError(f"{path.name} {cause_of(path, error)}.") from None
    return RenderedDeck(pages, tuple(map(DeckImage, images)))


def code_stylesheet(scope: str) -> str:
    """Return the CSS that colours code on a white background, inside the selector `scope`."""
    return "\n".join(HIGHLIGHTER.get_token_style_defs(scope)) + "\n"  # type: ignore[no-untyped-call]


def _pages(path: Path, limits: DeckLimits, tool: MarkdownTool | None) -> list[tuple[str, _FindImage]]:
    """Return each page's HTML, with the function that finds its images."""
    suffix = path.suffix.lower()

    def in_folder(name: str) -> str | None:
        file = image_file(path.parent, name)
        return file.relative_to(path.parent.resolve()).as_posix() if file else None

    def in_chapter(chapter: moodle_book.Chapter, address: str) -> str | None:
        return in_folder(chapter.image(address))

    if suffix not in TEXT_SUFFIXES:
        raise UnreadableDeck("is in a format whose pages are pictures")
    if suffix in MARKDOWN_SUFFIXES:
        return [
            (page, lambda to: in_folder(local_name(to))) for page in markdown.read_pages(path, limits, tool)
        ]
    if suffix == ".h5p":
        pages = h5p.read_pages(path, limits)
        with ZipFile(path) as package:
            packed = {name.removeprefix("content/"): name for name in packed_images(package)}
        return [(page, lambda to: packed.get(local_name(to))) for page in pages]
    return [(one.page(), partial(in_chapter, one)) for one in moodle_book.read_chapters(path, limits)]
