"""The `trader` command.

Command modules import only Typer at the top, and their work inside each command, so that `--help`
is quick and a tick loads nothing that research needs.
"""

import gc
import sys

import typer

from trader.cli import data, demo, ledger, research, trading
from trader.logs import configure_logs
from wire.errors import BadInput, Problem

app = typer.Typer(
    help="Trade Kalshi sports contracts with frozen models, and keep a public ledger. Dry run by default.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (trading.tick, trading.slate, trading.status, trading.halt, trading.resume):
    app.command()(command)
app.command()(demo.demo)
app.add_typer(ledger.app, name="ledger")
app.add_typer(data.app, name="data")
app.add_typer(research.app, name="research")
app.add_typer(research.model_app, name="model")


@app.callback()
def _start() -> None:
    configure_logs()


def main() -> None:
    # Bulk reads make millions of records with no cycles, which the default would scan again and again.
    gc.set_threshold(100_000, 20, 20)
    try:
        app()
    except Problem as problem:
        typer.echo(f"Error: {problem}", err=True)
        sys.exit(2 if isinstance(problem, BadInput) else 1)
