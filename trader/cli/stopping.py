"""What `trader halt` and `trader block` share. Each stores its request first, so that nothing can stop it."""

from collections.abc import Callable
from contextlib import closing

import typer

from db.database import Database
from strategy.rule.config import load_rule
from trader.engine.daemon import Daemon
from trader.engine.tick_report import REPORT
from trader.settings import Settings, load_settings, settings_for_halting
from wire.errors import BadInput, Problem


def settings_for_stopping() -> tuple[Settings, BadInput | None]:
    """With the fault in them, if there is one, to raise once the work is done."""
    try:
        settings = load_settings()
        load_rule(settings.trader_protocol)
    except BadInput as problem:
        return settings_for_halting(), problem
    return settings, None


def cancel_at_once(settings: Settings, cancel: Callable[[Daemon], list[str]], done: str) -> None:
    """`cancel` returns what it could not do."""
    with closing(Database(settings.database)) as database:
        unused = not REPORT.get(database)
    try:
        with closing(Daemon(settings)) as daemon:
            if undone := cancel(daemon):
                raise Problem(f"{undone[0].rstrip('.')}. The next tick tries again.")
    except Problem:
        typer.echo("Orders may still be resting. You can cancel them in Kalshi's app.")
        raise
    if unused:
        typer.echo("No tick has finished on that database. If yours trades on another, set DATABASE_URL.")
    else:
        typer.echo(done)
