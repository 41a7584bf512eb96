"""Decorators for kernels: loops that numba compiles, either as the wheel is built or on their first use.

A kernel allocates nothing, makes no list, and returns an integer or nothing. So it compiles quickly, to code
that runs without numba. Kernels live in files named `kernels.py`, which the build imports with NumPy alone.
Those that call each other share a file, because numba's cache misses edits elsewhere.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from inspect import get_annotations
from types import ModuleType
from typing import Any, TypeVar, cast

import numpy as np

from .arrays import Ints
from .signatures import parameters

Function = TypeVar("Function", bound=Callable[..., Any])


class Kernel:
    def __init__(self, function: Callable[..., Any], is_inner: bool, reorders_sums: bool) -> None:
        self.function, self.is_inner, self.reorders_sums = function, is_inner, reorders_sums
        self.name = f"{function.__module__.rpartition('compress.')[2]}.{function.__name__}"
        self.returns_integer = get_annotations(function)["return"] is int
        self._code = function if is_inner else None

    def __call__(self, *arguments: Any) -> Any:
        """Arrays of another type or layout are copied, so those that it fills must be as it declares."""
        if self._code is None:
            self._code = self._load()
        try:
            return self._code(*arguments)
        except TypeError:
            pairs = zip(parameters(self.function), arguments, strict=True)
            return self._code(*(parameter.convert(argument) for parameter, argument in pairs))

    def _load(self) -> Callable[..., Any]:
        if module := _prebuilt():
            return cast(Callable[..., Any], getattr(module, self.name))
        from .jit import compile_once

        return cast(Callable[..., Any], compile_once(self))

    @property
    def _numba_type_(self) -> Any:
        """What numba asks for when another kernel calls this one."""
        from .jit import callee_type

        return callee_type(self)


@cache
def _prebuilt() -> ModuleType | None:
    """The wheel's machine code for this processor, if it has any."""
    if find_spec("._prebuilt", __package__) is None:
        return None
    portable = import_module("._prebuilt", __package__)
    return import_module("._prebuilt_avx2", __package__) if portable.processor_has_avx2 else portable


def kernel(function: Function) -> Function:
    return cast(Function, Kernel(function, is_inner=False, reorders_sums=False))


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, so that they vectorise."""
    return cast(Function, Kernel(function, is_inner=False, reorders_sums=True))


def inner(function: Function) -> Function:
    """Compiled into the kernels that call it. It may take and return tuples, and Python runs it as it is."""
    return cast(Function, Kernel(function, is_inner=True, reorders_sums=False))


def summing_inner(function: Function) -> Function:
    return cast(Function, Kernel(function, is_inner=True, reorders_sums=True))


def gather_rows(write: Callable[[Ints], int], width: int, guess: int) -> Ints:
    """All the rows of a kernel that writes as many as fit, and returns how many it has."""
    rows = np.empty((guess, width), np.int32)
    if (count := write(rows)) > guess:
        write(rows := np.empty((count, width), np.int32))
    return rows[:count]
