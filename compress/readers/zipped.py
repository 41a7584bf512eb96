"""A .zip, read in place."""

import os
import posixpath
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import IO

from ..errors import DocumentSkipped, DropleafError
from .files import Opener
from .items import ReadOptions, storable

MAX_EXPANSION = 100  # text packs to about a third
_NO_FILE = re.compile(r"[/\\]$|^__MACOSX/")  # a folder, or the attributes that macOS keeps of a file
_ENCRYPTED = 1  # a bit of a member's flags


def members(stream: IO[bytes], options: ReadOptions) -> Iterator[tuple[str, Opener]]:
    packed = stream.seek(0, os.SEEK_END)
    try:
        archive = zipfile.ZipFile(stream)
    except zipfile.BadZipFile:
        raise DropleafError("not a .zip file, or a damaged one") from None
    with archive:
        files = [member for member in archive.infolist() if not _NO_FILE.search(member.filename)]
        if not files:
            raise DocumentSkipped("empty")
        # The sizes can be trusted: `zipfile` gives no more than a member declares.
        size = sum(member.file_size for member in files)
        if size > max(options.max_bytes, MAX_EXPANSION * packed):
            raise DropleafError(
                f"unpacks to {size:,} bytes: over {MAX_EXPANSION} times its own size, "
                f"and over the limit of {options.max_bytes:,} bytes (--max-bytes)"
            )
        for member in files:
            path = posixpath.normpath(member.filename.replace("\\", "/")).lstrip("/")
            yield storable(path), partial(_open, archive, member)


def _open(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & _ENCRYPTED:
        raise DropleafError("it is encrypted; unpack the archive with its password first")
    try:
        return archive.open(member)
    except NotImplementedError:
        raise DropleafError("it is packed by a method that Python lacks; unpack the archive first") from None
    except (zipfile.BadZipFile, OSError, ValueError):
        raise DropleafError("its place in the archive is damaged") from None
