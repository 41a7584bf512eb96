"""Compiles kernels with numba, each for the one signature that its annotations give."""

import gc
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args, get_origin

import numba
import numpy as np
from numba.core import event

from .signatures import Parameter, annotations
from .turns import has_turn, one_turn, take_turn

if TYPE_CHECKING:
    from .compiled import Kernel

_numba: Any = numba  # its own annotations are partial


def _numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is tuple:
        return _numba.types.Tuple([_numba_type(part) for part in get_args(annotation)])
    dtype, axes = Parameter.of(annotation)
    number = _numba.from_dtype(np.dtype(dtype))
    return _numba.types.Array(number, axes, "C") if axes else number


def _dispatcher(kernel: "Kernel", **options: bool) -> Any:
    fastmath = {"reassoc", "contract", "nsz"} if kernel.reorders_sums else False
    return _numba.njit(
        kernel.function, fastmath=fastmath, error_model="numpy", no_cfunc_wrapper=True, _nrt=False, **options
    )


@contextmanager
def _without_collection() -> Iterator[None]:
    """The compiler makes millions of objects, which the garbage collector would scan over and over."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _compile(dispatcher: Any, kernel: "Kernel") -> Any:
    arguments = tuple(map(_numba_type, annotations(kernel.function)))
    result = _numba.int64 if kernel.returns_integer else _numba.void
    with _without_collection():
        dispatcher.compile(arguments if kernel.is_inner else result(*arguments))
    dispatcher.disable_compile()
    return dispatcher


@cache
def without_python(kernel: "Kernel") -> Any:
    """A dispatcher whose code only other machine code may call."""
    return _compile(_dispatcher(kernel, no_cpython_wrapper=True), kernel)


def callee_type(kernel: "Kernel") -> Any:
    return _numba.typeof(without_python(kernel))


class _NotCached(Exception):
    pass


class _OnlyFromCache(event.Listener):
    """Numba announces a compilation only once it has looked in its cache."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def on_start(self, event: Any) -> None:
        if event.data["dispatcher"] is self._dispatcher:
            raise _NotCached

    def on_end(self, event: Any) -> None:
        pass


def _loads(dispatcher: Any, kernel: "Kernel") -> bool:
    try:
        with event.install_listener("numba:compile", _OnlyFromCache(dispatcher)):
            _compile(dispatcher, kernel)
    except _NotCached:
        return False
    return True


def compile_once(kernel: "Kernel") -> Any:
    """From the cache on disk, unless no process has compiled it yet."""
    try:
        dispatcher = _dispatcher(kernel, nogil=True, cache=True)
    except RuntimeError:  # numba found nowhere to write
        _warn_once()
        return _compile(_dispatcher(kernel, nogil=True), kernel)
    with one_turn():
        if not _loads(dispatcher, kernel) and not has_turn():
            take_turn(_lock_folder())
            _loads(dispatcher, kernel)
        if not dispatcher.signatures:
            _announce_once()
            _compile(dispatcher, kernel)
    return dispatcher


def _lock_folder() -> Path:
    """Each folder of source has its own cache, so this file's stands for them all."""
    return Path(_numba.njit(_lock_folder, cache=True).stats.cache_path)


@cache
def _announce_once() -> None:
    logging.getLogger("dropleaf.compiling").info(
        "compiling the parser and decoder, which takes some seconds; later runs start without this wait"
    )


@cache
def _warn_once() -> None:
    logging.getLogger("dropleaf").warning(
        "compiled code cannot be cached, so every start is slow; set NUMBA_CACHE_DIR to a writable folder"
    )
