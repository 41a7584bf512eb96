"""Makes a fork wait for the compressions that other threads have in hand.

They take the locks of imports, of numba and of `cached_property`. A child has only the thread that forked, so
a lock that another thread held would never be released in it.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition, get_ident

_changed = Condition()
_working: list[int] = []  # threads, once for each nested call
_forking: list[int] = []


@contextmanager
def between_forks() -> Iterator[None]:
    """Any number of threads may be inside at once. None enters while a fork waits, or it could starve."""
    thread = get_ident()
    with _changed:
        _changed.wait_for(lambda: thread in _working or not _forking)
        _working.append(thread)
    try:
        yield
    finally:
        with _changed:
            _working.remove(thread)
            _changed.notify_all()


def _before_fork() -> None:
    with _changed:
        _forking.append(get_ident())
        _changed.notify_all()
        _changed.wait_for(lambda: set(_working) <= set(_forking))


def _resume_parent() -> None:
    with _changed:
        _forking[:] = [thread for thread in _forking if thread != get_ident()]
        _changed.notify_all()


def _start_child() -> None:
    global _changed
    _changed = Condition()
    _working[:] = [thread for thread in _working if thread == get_ident()]
    _forking.clear()


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(before=_before_fork, after_in_parent=_resume_parent, after_in_child=_start_child)
