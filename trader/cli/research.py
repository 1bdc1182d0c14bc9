"""`trader research` and `trader model`."""

import typer

app = typer.Typer(help="Score models and replay the trading rule.", no_args_is_help=True)
model_app = typer.Typer(help="Fit and describe the frozen models.", no_args_is_help=True)
