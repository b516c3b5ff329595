"""Opens any type of PowerPoint package as an ordinary presentation, without the parts that are damaged."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from zipfile import BadZipFile, ZipFile

from lxml import etree
from pptx import Presentation
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.oxml.slide import CT_Slide
from pptx.parts.slide import SlidePart
from pptx.presentation import Presentation as OpenPresentation

from lector.adapters.documents.limits import DeckLimits, check_archive
from lector.adapters.documents.powerpoint.text import find_all

_TYPES = "[Content_Types].xml"
_MAIN_TYPE = re.compile(rb"application/vnd\.[\w.-]+\.main\+xml")
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


def open_presentation(path: Path, limits: DeckLimits) -> tuple[OpenPresentation, list[int]]:
    """Return the presentation, and the pages whose slides are lost. Those are blank, to keep the numbers."""
    check_archive(path, limits)
    with TemporaryFile() as copy:
        with ZipFile(path) as source, ZipFile(copy, "w") as target:
            for name, content in _sound_parts(source):
                target.writestr(name, content)
        presentation = Presentation(copy)
    limits.check_pages(len(find_all(presentation.element, "p:sldIdLst/p:sldId")))
    return presentation, list(_replace_lost_slides(presentation))


def _sound_parts(archive: ZipFile) -> Iterator[tuple[str, bytes]]:
    """Yield the parts that can be read, with the names that the Strict format uses made the usual ones."""
    for name in dict.fromkeys(archive.namelist()):
        with suppress(BadZipFile, zlib.error, EOFError, etree.XMLSyntaxError):
            content = archive.read(name)
            if name == _TYPES:
                content = _content_types(content, archive.namelist())
            elif name.endswith((".xml", ".rels")):
                content = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", content)
                parse_xml(content)
            yield name, content


def _content_types(content: bytes, names: list[str]) -> bytes:
    """Declare a show or a template to be a presentation, and give a type to the parts that have none."""
    types = parse_xml(_MAIN_TYPE.sub(CONTENT_TYPE.PML_PRESENTATION_MAIN.encode(), content))
    declared = {entry.get("Extension", "").lower() for entry in types}
    for extension in sorted({PurePosixPath(name).suffix[1:].lower() for name in names} - declared):
        default = types.tag.replace("Types", "Default")
        etree.SubElement(types, default, Extension=extension, ContentType="application/octet-stream")
    return bytes(etree.tostring(types))


def _replace_lost_slides(presentation: OpenPresentation) -> Iterator[int]:
    main = presentation.part
    whole = {
        key for key, to in main.rels.items() if not to.is_external and isinstance(to.target_part, SlidePart)
    }
    for page, entry in enumerate(find_all(presentation.element, "p:sldIdLst/p:sldId"), 1):
        if entry.get(qn("r:id")) not in whole:
            name = main.package.next_partname("/ppt/slides/slide%d.xml")
            blank = SlidePart(name, CONTENT_TYPE.PML_SLIDE, main.package, CT_Slide.new())
            entry.set(qn("r:id"), main.relate_to(blank, RELATIONSHIP_TYPE.SLIDE))
            yield page
