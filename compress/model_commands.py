"""`dropleaf train` and `dropleaf evaluate`."""

import typer

app = typer.Typer()
