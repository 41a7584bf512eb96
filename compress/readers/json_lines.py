"""JSON Lines: one object a line."""

import json
from collections.abc import Iterator

from ..errors import DropleafError
from .items import ReadOptions
from .records import Row, check_raw, find_field, missing_field


def read_rows(lines: Iterator[str], options: ReadOptions) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if number == 1 and line.strip() in ("[", "{"):
            raise DropleafError(
                "this is one JSON value over many lines; JSON Lines has one {...} on each line"
            )
        record_id = ""
        try:
            check_raw(line, options)
            fields = _parse(line)
            names, values = list(fields), list(fields.values())
            if (id_field := find_field(names, "id")) is not None and values[id_field] is not None:
                record_id = str(values[id_field]).strip()
            if (text_field := find_field(names, options.text_field)) is None:
                raise missing_field("field", names, options)
            text = values[text_field]
            if not isinstance(text, str | None):
                raise DropleafError(f"the field {names[text_field]!r} is not a string")
            yield Row(number, record_id, text or "")
        except DropleafError as error:
            yield Row(number, record_id, error)


def _parse(line: str) -> dict[str, object]:
    try:
        fields = json.loads(line.strip(), strict=False)  # not strict: a raw tab in a string is harmless
    except json.JSONDecodeError as error:
        raise DropleafError(
            f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        ) from None
    except (ValueError, RecursionError):
        raise DropleafError("the JSON is nested too deeply, or holds too long a number") from None
    if not isinstance(fields, dict):
        raise DropleafError("not a JSON object; JSON Lines has one {...} on each line")
    return fields
