"""`dropleaf compress` and `dropleaf explain`."""

import typer

app = typer.Typer()
