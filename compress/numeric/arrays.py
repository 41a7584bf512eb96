"""Array types, and records of arrays as bytes for the trip between jobs."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Flags = NDArray[np.bool_]


def ints(values: Any) -> Ints:
    return np.ascontiguousarray(values, np.int32)


def owners(bounds: Ints) -> Ints:
    """For each element, the index of the range that holds it; `bounds` has each start and the last end."""
    return np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))


def sigmoid(values: NDArray[Any]) -> Floats:
    result: Floats = 0.5 + 0.5 * np.tanh(np.asarray(values, np.float64) / 2)
    return result


def pack(fields: Mapping[str, Any]) -> bytes:
    """Arrays and JSON values. `numpy.savez` would cost more than a small job's own work."""
    arrays = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
    values = {name: value for name, value in fields.items() if name not in arrays}
    layout = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    header = json.dumps([values, layout], separators=(",", ":")).encode()
    return b"\n".join((header, b"".join(array.tobytes() for array in arrays.values())))


def unpack(data: bytes) -> dict[str, Any]:
    offset = data.index(b"\n") + 1
    values, layout = json.loads(data[:offset])
    fields: dict[str, Any] = values
    for name, dtype, shape in layout:
        fields[name] = np.ndarray(shape, dtype, data, offset).copy()
        offset += fields[name].nbytes
    return fields
