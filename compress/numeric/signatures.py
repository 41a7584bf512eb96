"""The types of a kernel's arguments, as its annotations give them."""

from collections.abc import Callable
from inspect import get_annotations
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from .arrays import Flags, Floats, Ints, Singles

# In a kernel, `Ints` and its like have one axis. These have two, or three.
IntRows = Annotated[Ints, 2]
FloatRows = Annotated[Floats, 2]
SingleRows = Annotated[Singles, 2]
ByteRows = Annotated[NDArray[np.int8], 2]
IntPlanes = Annotated[Ints, 3]
FloatPlanes = Annotated[Floats, 3]
SinglePlanes = Annotated[Singles, 3]

_DTYPES: dict[Any, str] = {
    int: "int64",
    float: "float64",
    Ints: "int32",
    Floats: "float64",
    Singles: "float32",
    Flags: "bool",
    NDArray[np.int8]: "int8",
}


class Parameter(NamedTuple):
    """A number, or a writable array in C order."""

    dtype: str
    axes: int

    @staticmethod
    def of(annotation: Any) -> "Parameter":
        if get_origin(annotation) is Annotated:
            array, axes = get_args(annotation)
            return Parameter(_DTYPES[array], axes)
        return Parameter(_DTYPES[annotation], 0 if annotation in (int, float) else 1)

    def convert(self, value: Any) -> Any:
        array = np.asarray(value).astype(self.dtype, casting="same_kind", copy=False)
        return np.require(array, requirements=("C", "A", "W")) if self.axes else array.item()


def annotations(function: Callable[..., Any]) -> list[Any]:
    return [annotation for name, annotation in get_annotations(function).items() if name != "return"]


def parameters(function: Callable[..., Any]) -> list[Parameter]:
    return [Parameter.of(annotation) for annotation in annotations(function)]
