"""Reads an input into the queue, and brings its collection in step with it."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from dropleaf.compress.cli.terminal import tell
from dropleaf.compress.errors import DropleafError
from dropleaf.compress.readers import ReadOptions
from dropleaf.compress.stages import model_version
from dropleaf.schema.database import Database
from dropleaf.schema.sql import current_time
from dropleaf.schema.tables import Status

from ..archive.catalogue import Model, locate_model, register_model
from ..archive.collections import remember_recipe
from ..archive.deletion import forget_mended, prune
from ..archive.entries import Entry, make_entry
from ..archive.inbox import empty_inbox
from ..archive.recipe import Recipe
from ..archive.status import FAILURES_SHOWN, failure_lines, plural
from ..archive.submission import Order, Receipt, submit
from .files import Files
from .items import Found, Unfiled
from .keys import SeenKeys
from .query import Query


class Intake:
    """Making one checks the request, so that a mistake is met before any database is created."""

    def __init__(
        self,
        source: Files | Query,
        reading: ReadOptions,
        recipe: Recipe,
        collection: str | None,
        priority: int | None,
        prunes: bool,
    ) -> None:
        self._source, self._reading, self._recipe = source, reading, recipe
        self._collection, self._priority, self._prunes = collection, priority, prunes
        self._version = model_version(recipe.options)
        self._unfiled = 0
        self._is_empty = True  # as a pipe that broke is, though it gives one skipped document
        self.is_incomplete = isinstance(source, Files) and source.has_missing

    def register(self, database: Database) -> Model:
        name = self._recipe.options.model
        return database.write(register_model, name, self._version, locate_model(name))

    def batches(self, database: Database, model: Model) -> Iterator[list[Receipt]]:
        if self._collection:
            empty_inbox(database)  # its rows are older than this input, and must not come after it
        order = Order(model, self._recipe.dump(), database.read(current_time))
        found = False
        with closing(SeenKeys()) as seen, closing(self._source.read()) as items:
            for batch in submit(database, self._entries(items, seen, order), order, self._reading):
                if self._collection and not found:
                    database.write(remember_recipe, self._collection, model, order.options)
                found = True
                yield batch
            if self._unfiled > FAILURES_SHOWN:
                tell(f"and {self._unfiled - FAILURES_SHOWN:,} more that were left out")
            if self._prunes and found:
                self._prune(database, seen, order)
        if isinstance(self._source, Files):
            forget_mended(database, self._source.paths, order)
        if not found:
            nothing_pruned = ", so nothing was pruned" if self._prunes else ""
            raise DropleafError(f"found no documents in {self._source.description}{nothing_pruned}")

    def _entries(self, items: Iterator[Found | Unfiled], seen: SeenKeys, order: Order) -> Iterator[Entry]:
        for item in items:
            if isinstance(item, Unfiled):
                self._leave_out(item.message)
                continue
            filing = item.filing if self._priority is None else replace(item.filing, priority=self._priority)
            entry = make_entry(filing, item.content, order.options)
            if (key := entry.filing.key) and (first := seen.add(key, item.place)):
                self._leave_out(f"{item.place}: the key {key!r} is a duplicate, first used in {first}")
            else:
                self._is_empty &= entry.status is Status.SKIPPED
                yield entry

    def _leave_out(self, message: str) -> None:
        self.is_incomplete = True
        self._unfiled += 1
        if self._unfiled <= FAILURES_SHOWN:
            tell(message)

    def _prune(self, database: Database, seen: SeenKeys, order: Order) -> None:
        assert self._collection
        if self.is_incomplete or (isinstance(self._source, Files) and self._source.has_unreadable):
            tell("nothing was pruned, since the input had errors")
            return
        if self._is_empty:
            tell("nothing was pruned, since the input is empty")
            self.is_incomplete = True
            return
        pruned = prune(database, self._collection, lambda key: seen.place_of(key) is not None, order.read_at)
        tell(f"pruned {plural(pruned.count, 'document')}")
        for line in failure_lines(pruned.failures, pruned.refused):
            tell(line)
        self.is_incomplete = bool(pruned.refused)
