"""Reads the paths that a user named into the queue, and keeps count for the report."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from sqlalchemy import select

from dropleaf.compress.cli.terminal import tell
from dropleaf.compress.errors import DropleafError
from dropleaf.compress.readers import Ignored, ReadOptions, Record, Rejected, read_paths
from dropleaf.compress.stages import model_version
from dropleaf.schema.database import Database
from dropleaf.schema.sql import Now

from .catalogue import Model, locate_model, register_model
from .recipe import Recipe
from .status import plural
from .submission import Receipt, forget_mended, submit


class Intake:
    """Making one checks the request, so that a mistake is met before any database is created."""

    def __init__(self, paths: Sequence[str], reading: ReadOptions, recipe: Recipe) -> None:
        self._reading, self._recipe = reading, recipe
        self._version = model_version(recipe.options)
        self._ignored: Counter[str] = Counter()
        self._first_ignored: dict[str, str] = {}
        # A mistyped path is no document: stored as one, it would stay failed for ever.
        missing = dict.fromkeys(path for path in paths if path != "-" and not os.path.lexists(path))
        self._paths = [path for path in paths if path not in missing]
        self.is_incomplete = bool(missing)
        errors = [f"{path}: no such file or folder" for path in missing]
        for error in errors if self._paths else errors[:-1]:
            tell(error)
        if not self._paths:
            raise DropleafError(errors[-1])

    def register(self, database: Database) -> Model:
        name = self._recipe.options.model
        return database.write(register_model, name, self._version, locate_model(name))

    def batches(self, database: Database, model: Model) -> Iterator[list[Receipt]]:
        started = database.read(lambda connection: connection.execute(select(Now())).scalar_one())
        found = False
        for batch in submit(database, self._documents(), model, self._recipe.dump()):
            found = True
            yield batch
        database.write(forget_mended, self._paths, model, started)
        for reason, count in self._ignored.items():
            example = self._first_ignored[reason] + (", ..." if count > 1 else "")
            tell(f"ignored {plural(count, 'file')}, {reason}: {example}")
        if not found:
            raise DropleafError(f"found no documents in {', '.join(self._paths[:5])}")

    def _documents(self) -> Iterator[Record | Rejected]:
        for item in read_paths(self._paths, self._reading):
            if isinstance(item, Ignored):
                # Every extension is a reason of its own, and an archive may have any number of them.
                known = item.reason in self._ignored or len(self._ignored) < 20
                reason = item.reason if known else "for other reasons"
                self._ignored[reason] += 1
                self._first_ignored.setdefault(reason, item.name)
            else:
                yield item
