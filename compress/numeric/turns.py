"""Processes that share a cache take turns to compile, so that one does the work and the rest load it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

_PATIENCE_SECONDS = 120  # the process whose turn it is may have been suspended

_turn: ContextVar[list[ExitStack] | None] = ContextVar("turn", default=None)


@contextmanager
def one_turn() -> Iterator[None]:
    """A turn that is taken inside lasts to the end of the outermost such block."""
    if _turn.get() is not None:
        yield
        return
    taken: list[ExitStack] = []
    token = _turn.set(taken)
    try:
        yield
    finally:
        _turn.reset(token)
        for lock in taken:
            lock.close()


def has_turn() -> bool:
    return bool(_turn.get())


def take_turn(cache_folder: Path) -> None:
    from filelock import FileLock

    taken = _turn.get()
    assert taken is not None, "only inside one_turn()"
    taken.append(lock := ExitStack())
    with suppress(OSError, NotImplementedError):  # a timeout, or a file system without locks: compile anyway
        lock.enter_context(FileLock(cache_folder / "compiling.lock", _PATIENCE_SECONDS))
