"""Documents and file names reach a terminal as text, never as escape sequences."""

import logging
import re
import sys

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: "\n" if match[0].isspace() else "\ufffd", text)


def tell(message: str) -> None:
    """One line on standard error."""
    print("dropleaf:", " ".join(printable(message).splitlines()), file=sys.stderr)


class _Teller(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


def explain_waits() -> None:
    """Says so if kernels have to be compiled, which the library only logs."""
    logger = logging.getLogger("dropleaf.compiling")
    logger.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [_Teller()], False
