"""The `dropleaf` command."""

import io
import os
import sys
from typing import Annotated

import typer

from dropleaf.compress.cli import documents as commands
from dropleaf.compress.cli import models as model_commands
from dropleaf.compress.cli.terminal import explain_waits, tell
from dropleaf.compress.errors import DropleafError, UsageError
from dropleaf.workers.cli import commands as queue_commands

# Plain help: drawing it with Rich would double the time that `--help` takes.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (queue_commands.app, commands.app, model_commands.app):
    app.add_typer(group)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("dropleaf", version("dropleaf"))
        raise typer.Exit


@app.callback()
def _describe(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Shorten English documents by deleting words, and find the best compression at every length."""


def main() -> None:
    # Documents run in parallel, one to a process; more threads would only compete. Set before NumPy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")  # whatever the locale
    explain_waits()
    try:
        try:
            app(prog_name="dropleaf")
        finally:
            sys.stdout.flush()  # so that a closed pipe or a full disk is met here, and not at exit
    except DropleafError as error:
        tell(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            tell(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
        if not error.filename:  # standard output may be at fault, and would fail again at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


if __name__ == "__main__":
    main()
