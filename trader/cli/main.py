"""The `trader` command.

Command modules import only Typer at the top, and their work inside each command, so that `--help`
is quick and a tick loads nothing that research needs.
"""

import gc
import os
import sys
from typing import Annotated, NoReturn

import typer

from trader.cli import (
    almanac,
    blocks,
    data,
    demo,
    lab,
    ledger,
    model,
    operating,
    research,
    season,
    site,
    trading,
)
from trader.logs import configure_logs, redact
from wire.errors import BadInput, Problem

COLLECTOR = (250_000, 20, 20)
"""Bulk reads make millions of records with no cycles, which the default would scan again and again."""

app = typer.Typer(
    help="Trade Kalshi sports contracts with frozen models, and keep a public ledger. Dry run by default.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (trading.tick, trading.run, trading.slate, trading.status, trading.halt, trading.resume):
    app.command()(command)
app.command()(blocks.block)
app.command()(blocks.unblock)
app.command()(operating.doctor)
app.command()(operating.start)
app.command()(demo.demo)
app.command()(season.season)
app.command()(site.serve)
app.command()(site.publish)
app.command()(site.record)
app.command()(site.parlays)
app.add_typer(ledger.app, name="ledger")
app.add_typer(data.app, name="data")
app.add_typer(research.app, name="research")
app.add_typer(model.app, name="model")
app.add_typer(almanac.app, name="almanac")
app.add_typer(lab.app, name="lab")


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"stakebook {version('stakebook')}")
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    configure_logs()


def main() -> None:
    gc.set_threshold(*COLLECTOR)
    try:
        try:
            app()
        finally:
            gc.freeze()  # Or the interpreter searches every object for cycles, several times, as it exits.
            sys.stdout.flush()
    except Problem as problem:
        _fail(str(problem), 2 if isinstance(problem, BadInput) else 1)
    except OSError as error:
        # Python flushes stdout again as it exits, and would print a traceback if that is what failed.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        _fail(": ".join(map(str, filter(None, (error.filename, error.strerror or error)))), 1)


def _fail(message: str, status: int) -> NoReturn:
    typer.echo(f"Error: {redact(message)}", err=True)
    sys.exit(status)
