"""Fetches the images of a Moodle Book's or Page's chapters when they change."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from lector.adapters.documents.images import MAX_IMAGE_BYTES, is_image
from lector.adapters.documents.limits import MEGABYTE, DeckLimits
from lector.adapters.moodle.client import MoodleClient
from lector.adapters.moodle.download_cache import CachedFile, CachedImage, DownloadCache
from lector.adapters.moodle.errors import MoodleError, web_page
from lector.adapters.moodle.responses import File, Module


@dataclass(frozen=True, slots=True)
class ImageFetcher:
    client: MoodleClient
    cache: DownloadCache
    limits: DeckLimits

    def fetch(
        self, module: Module, chapters: Sequence[File], known: CachedFile | None
    ) -> tuple[CachedImage, ...]:
        """Return copies of the images that lie with these chapters, as far as the limit on size allows."""
        folders = tuple(chapter.filepath or "/" for chapter in chapters)
        held = {(one.place, one.mark): one for one in (known.images if known else ()) if self._holds(one)}
        images, room = [], self.limits.max_megabytes * MEGABYTE
        for file in module.contents or ():
            place, mark = f"{file.filepath}{file.filename}", f"{file.filesize}:{file.timemodified}"
            if place.startswith(folders) and is_image(place) and file.filesize <= min(room, MAX_IMAGE_BYTES):
                images.append(held.get((place, mark)) or CachedImage(place, mark, self._download(file)))
                room -= file.filesize
        return tuple(images)

    def _holds(self, image: CachedImage) -> bool:
        return not image.file or (self.cache.folder / image.file).is_file()

    def _download(self, file: File) -> str:
        """Return the image's name in the cache, or nothing for a broken upload, which spoils no deck."""
        name = file.filename or ""
        try:
            with self.client.download(file.fileurl or "", name) as response:
                if "html" in response.headers.get("content-type", ""):
                    raise web_page(name)
                content = b"".join(self.client.chunks(response, MAX_IMAGE_BYTES, name))
        except MoodleError as error:
            if error.code in ("filenotfound", "toolarge"):
                return ""
            raise
        return self.cache.store(self.cache.receive([content]), hashlib.sha1(content).hexdigest(), name)


def chapter_images(chapter: File, images: Sequence[CachedImage]) -> dict[str, str]:
    """Return the copies of one chapter's images, by the paths that its HTML uses."""
    folder = chapter.filepath or "/"
    return {
        one.place.removeprefix(folder): one.file
        for one in images
        if one.place.startswith(folder) and one.file
    }
