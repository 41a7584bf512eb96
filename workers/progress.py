"""Progress on standard error: a bar on a terminal, an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dropleaf.compress.cli.terminal import tell

SHORTEST_PAUSE, LONGEST_PAUSE = 0.25, 2.0  # seconds
SECONDS_BETWEEN_LINES = 30

ShowProgress = Callable[[int, int], None]  # documents finished, and in all


def pacer() -> Callable[[], None]:
    """Sleeps between two looks at the queue, for a hundredth of the wait so far."""
    started = time.monotonic()
    return lambda: time.sleep(min(max(SHORTEST_PAUSE, (time.monotonic() - started) / 100), LONGEST_PAUSE))


@contextmanager
def progress() -> Iterator[ShowProgress]:
    if not sys.stderr.isatty():
        yield _logger()
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

    columns = (BarColumn(), MofNCompleteColumn(), "documents", TimeElapsedColumn(), TimeRemainingColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=2, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda finished, total: bar.update(task, completed=finished, total=total)


def _logger() -> ShowProgress:
    last = time.monotonic()

    def show(finished: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            tell(f"{finished:,} of {total:,} documents finished")

    return show
