"""A database's values as keys, and as JSON that both SQLite and PostgreSQL accept."""

import math
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

from dropleaf.compress.errors import DropleafError
from dropleaf.compress.readers.items import storable

_MAX_DEPTH = 100


def as_key(value: object) -> str:
    """Empty if there is none. Otherwise as near as may be to SQL's own cast to text, for joining back."""
    if isinstance(value, bytes | memoryview):
        return value.hex()
    return "" if value is None else storable(format(value, "f") if isinstance(value, Decimal) else str(value))


def as_json(value: object, depth: int = 0) -> Any:
    if depth > _MAX_DEPTH:
        raise DropleafError(f"the metadata is nested more than {_MAX_DEPTH} deep")
    match value:
        case None | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Decimal() if not value.is_finite():
            return None
        case Decimal() if value == value.to_integral_value() and value.adjusted() < 100:
            return int(value)
        case Decimal() if Decimal(repr(float(value))) == value:  # any other keeps its digits, as a string
            return float(value)
        case date() | time():
            return value.isoformat()
        case Mapping():
            return {as_key(name): as_json(item, depth + 1) for name, item in value.items()}
        case list() | tuple():
            return [as_json(item, depth + 1) for item in value]
    return as_key(value)
