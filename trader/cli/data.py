"""`trader data`: fill the archive."""

import typer

app = typer.Typer(help="Download or import history.", no_args_is_help=True)
