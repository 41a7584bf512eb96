"""A worker's settings. They travel in the environment, so `celery -A` and spawned processes see them too."""

import os
from dataclasses import dataclass, fields
from enum import StrEnum

from dropleaf.compress.errors import UsageError

DEFAULT_DATABASE = "sqlite:///dropleaf.db"
MAX_PRIORITY = 2**31 - 1


class Stage(StrEnum):
    DISCOURSE = "discourse"
    SYNTAX = "syntax"
    DECODE = "decode"


@dataclass(frozen=True)
class Settings:
    db: str = DEFAULT_DATABASE
    broker: str = ""  # none: the job table carries the messages
    batch_size: int = 50  # EDUs in a syntax job
    message_words: int = 8000  # jobs share a message up to this much work
    max_in_flight: int = 4096  # running documents, per model
    lease: int = 30  # seconds
    time_limit: int = 300  # seconds for one job
    memory_limit: int = 4096  # megabytes for one process

    @classmethod
    def from_environment(cls) -> "Settings":
        values = {}
        for field in fields(cls):
            if text := os.environ.get(variable(field.name), "").strip():
                values[field.name] = text if field.type is str else _positive(field.name, text)
        return cls(**values)  # type: ignore[arg-type]


def variable(setting: str) -> str:
    return f"DROPLEAF_{setting.upper()}"


def export(**settings: str | int | None) -> None:
    """Hand the command line's choices to this process and to those that it starts."""
    os.environ.update({variable(name): str(value) for name, value in settings.items() if value is not None})


def parse_stages(text: str) -> list[Stage]:
    try:
        return list(dict.fromkeys(Stage(name.strip()) for name in text.split(",")))
    except ValueError:
        raise UsageError(f"--queues takes any of {','.join(Stage)}, not {text!r}") from None


def _positive(setting: str, text: str) -> int:
    if not (text.isdecimal() and len(text) <= 8 and int(text) > 0):
        raise UsageError(f"{variable(setting)} must be a whole number from 1 to 99999999, not {text!r}")
    return int(text)
