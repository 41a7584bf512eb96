"""The parts of a .docx that bear on its text. No other is opened, so a lost picture does no harm."""

import io
import posixpath
import zipfile
import zlib
from typing import Any, NamedTuple
from urllib.parse import unquote

from lxml import etree

from ...errors import DropleafError
from ..items import ReadOptions

Element = Any  # lxml carries no types

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
# Strict Open XML is the same markup under other names.
_STRICT = {
    b"purl.oclc.org/ooxml/wordprocessingml/main": b"schemas.openxmlformats.org/wordprocessingml/2006/main",
    b"purl.oclc.org/ooxml/officeDocument/math": b"schemas.openxmlformats.org/officeDocument/2006/math",
}


class Package(NamedTuple):
    body: Element
    styles: Element  # empty if the part is missing
    numbering: Element


def open_package(data: bytes, options: ReadOptions) -> Package:
    if data.startswith(_OLE_SIGNATURE):
        raise DropleafError("the Word file is encrypted, or in the old .doc format; save it as a plain .docx")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = _Parts(archive, options)
            main = parts.related("").get("officeDocument", "word/document.xml")
            related = parts.related(main)
            body = parts.parse(main).find(f"{W}body")
            if body is not None:
                return Package(
                    body, *(parts.parse(related.get(kind, "")) for kind in ("styles", "numbering"))
                )
    except (zipfile.BadZipFile, zlib.error, etree.LxmlError, EOFError, ValueError, RuntimeError):
        pass
    raise DropleafError("not a Word .docx file, or a damaged one")


def value(element: Element, *path: str) -> str:
    """The `w:val` at the end of a path of children, or "" if there is none."""
    found = element.find("/".join(W + step for step in path))
    return "" if found is None else str(found.get(f"{W}val", ""))


class _Parts:
    def __init__(self, archive: zipfile.ZipFile, options: ReadOptions) -> None:
        self._archive, self._options = archive, options
        self._members = {member.filename.replace("\\", "/").lower(): member for member in archive.infolist()}
        self._unpacked = 0

    def parse(self, name: str) -> Element:
        if (member := self._members.get(name.lower())) is None:
            return etree.Element("missing")
        self._unpacked += member.file_size
        self._options.check_bytes(self._unpacked)
        markup = self._archive.read(member)
        for strict, usual in _STRICT.items():
            markup = markup.replace(strict, usual)
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(markup, parser)

    def related(self, name: str) -> dict[str, str]:
        """The parts that `name` links to, by the last word of each link's type."""
        folder, file = posixpath.split(name)
        return {
            posixpath.basename(link.get("Type", "")): posixpath.normpath(
                posixpath.join("/", folder, unquote(link.get("Target", "")))
            ).lstrip("/")
            for link in self.parse(posixpath.join(folder, "_rels", f"{file}.rels"))
        }
