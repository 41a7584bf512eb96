"""The decorator for numba kernels."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compiled on first use and cached on disk. Kernels that call each other must share a file."""
    return _compiled(function)


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, so that they vectorise."""
    return _compiled(function, fastmath={"reassoc", "contract", "nsz"})


def _compiled(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # numba found nowhere to write
        _warn_once()
        return cast(Function, numba.njit(**options)(function))


@cache
def _warn_once() -> None:
    logging.getLogger("dropleaf").warning(
        "compiled code cannot be cached, so every start is slow; set NUMBA_CACHE_DIR to a writable folder"
    )
