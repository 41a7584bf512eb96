"""The documents under the paths that a user named."""

import os
from collections import Counter
from collections.abc import Generator, Iterator, Sequence

from dropleaf.compress.cli.terminal import tell
from dropleaf.compress.errors import DocumentSkipped, DropleafError, UsageError
from dropleaf.compress.readers import Ignored, ReadOptions, Record, Rejected, read_paths
from dropleaf.compress.readers.files import extension

from ..archive.entries import Filing
from ..archive.status import plural
from .items import Fields, Found, Unfiled, content_of
from .record_files import file_records
from .records import holds_records


class Files:
    def __init__(self, paths: Sequence[str], fields: Fields, reading: ReadOptions) -> None:
        self._fields, self._reading = fields, reading
        self._ignored: Counter[str] = Counter()
        self._first_ignored: dict[str, str] = {}
        # A mistyped path is no document: stored as one, it would stay failed for ever.
        missing = dict.fromkeys(path for path in paths if path != "-" and not os.path.lexists(path))
        if any("://" in path for path in missing):  # not repeated, since it may hold a password
            raise UsageError("a URL is no path; name a database to read with --from URL --query SQL")
        self.paths = list(dict.fromkeys(os.path.normpath(path) for path in paths if path not in missing))
        self.description = ", ".join(self.paths[:5])
        self.has_missing, self.has_unreadable = bool(missing), False
        errors = [f"{path}: no such file or folder" for path in missing]
        for error in errors if self.paths else errors[:-1]:
            tell(error)
        if not self.paths:
            raise DropleafError(errors[-1])

    def read(self) -> Generator[Found | Unfiled]:
        for path in self.paths:
            file_type = self._type_of(path, stated=True)
            if self._fields != Fields() and holds_records(file_type) and not os.path.isdir(path):
                yield from file_records(path, file_type, self._fields, self._reading)
            else:
                yield from self._read_path(path)
        for reason, count in self._ignored.items():
            example = self._first_ignored[reason] + (", ..." if count > 1 else "")
            tell(f"ignored {plural(count, 'file')}, {reason}: {example}")

    def _read_path(self, root: str) -> Iterator[Found | Unfiled]:
        last_container = None
        for item in read_paths([root], self._reading):
            if isinstance(item, Ignored):
                self._ignore(item)
            elif self._fields == Fields() or (container := self._container_of(item.name)) is None:
                yield self._whole_file(root, item)
            elif container != last_container:
                last_container = container
                if os.path.isfile(container):
                    yield from file_records(container, self._type_of(container), self._fields, self._reading)
                else:
                    yield Unfiled(f"{container}: unpack it, to use --collection, --id-field or --carry")

    def _type_of(self, path: str, *, stated: bool = False) -> str:
        """--input-format decides for a path that was named, and for a file with no extension."""
        own, given = extension(path), self._reading.input_format
        if given is None or not (stated or own in ("", ".gz")):
            return own
        return given.removesuffix(".gz") + ".gz" * (own.endswith(".gz") or given.endswith(".gz"))

    def _container_of(self, name: str) -> str | None:
        """The file of records that `name` is, or names a record in. A path may have a # of its own."""
        ends = [index for index, character in enumerate(name) if character == "#"]
        paths = [name[:end] for end in (*ends, len(name))]
        real = next((path for path in paths if os.path.isfile(path)), None)
        return next(
            (path for path in ([real] if real else paths) if holds_records(self._type_of(path))), None
        )

    def _whole_file(self, root: str, item: Record | Rejected) -> Found | Unfiled:
        """In a collection, its key is its path within the folder or the archive that was named."""
        content = content_of(item)
        if isinstance(content, DropleafError) and not isinstance(content, DocumentSkipped):
            self.has_unreadable = True
        if (collection := self._fields.collection) is None:
            return Found(Filing(item.name), content, item.name)
        key = os.path.basename(root) if item.name == root else item.name.removeprefix(root.rstrip("/") + "/")
        return Found(Filing.under(collection, key), content, item.name)

    def _ignore(self, item: Ignored) -> None:
        # Every extension is a reason of its own, and an archive may have any number of them.
        known = item.reason in self._ignored or len(self._ignored) < 20
        reason = item.reason if known else "for other reasons"
        self._ignored[reason] += 1
        self._first_ignored.setdefault(reason, item.name)
