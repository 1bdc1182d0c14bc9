"""`trader tick`, `run`, `slate`, `status`, `halt` and `resume`."""

from contextlib import closing

import typer

from trader.cli.options import AsJson, opened_or_empty


def tick() -> None:
    """Run one pass. Exits 0 when done or busy, 1 on failure, 2 on bad settings, 3 if one sport failed."""
    from trader.ops.scheduler import tick_once

    raise typer.Exit(tick_once())


def run() -> None:
    """Tick every TRADER_INTERVAL seconds and serve the site, until stopped."""
    from trader.ops.scheduler import tick_until_stopped

    tick_until_stopped()


def slate(as_json: AsJson = False) -> None:
    """Show the games to come, with model, market, edge and verdict. Trades nothing."""
    from trader.cli.views import print_json, print_slate
    from trader.engine.daemon import Daemon
    from trader.reporting.slate_rows import slate_rows
    from trader.settings import load_settings

    with closing(Daemon(load_settings())) as daemon:
        board, failures = daemon.slate()
    rows = slate_rows(board, daemon.modes.paper.key(daemon.rule.live_portfolio))
    if rows or not failures:
        print_json(rows) if as_json else print_slate(rows)
    for _, problem in failures:
        raise problem


def status(as_json: AsJson = False) -> None:
    """Show each portfolio's cash, profit, positions and orders."""
    from trader.cli.views import print_json, print_status
    from trader.reporting.status import read_status
    from trader.reporting.trading_state import TradingState
    from trader.risk.halts import ACTIVE
    from trader.settings import load_settings
    from wire.clock import SystemClock

    settings = load_settings()
    with opened_or_empty() as database:
        now = read_status(database, settings.trader_halt)
        state = TradingState.read(database, settings.trader_halt)
        notices = [*state.notices(state.ticks(settings, SystemClock().now())), state.off_notice()]
        print_json(now) if as_json else print_status(now, filter(None, notices), ACTIVE.get(database) or [])


def halt() -> None:
    """Stop new orders and cancel resting ones. Positions are held, and settle while ticks run."""
    from db.database import Database
    from strategy.rule.config import load_rule
    from trader.engine.daemon import Daemon
    from trader.engine.tick_report import REPORT
    from trader.risk.halts import REQUESTED
    from trader.settings import load_settings, settings_for_halting
    from wire.errors import BadInput, Problem

    fault = None
    try:
        settings = load_settings()
        load_rule(settings.trader_protocol)
    except BadInput as problem:
        settings, fault = settings_for_halting(), problem
    # First of all, so that a bad key cannot get in the way of the kill switch.
    with closing(Database(settings.database)) as database:
        REQUESTED.put(database, True)
        unused = not REPORT.get(database)
    typer.echo(f"Halted {database.name}: no new order will be placed until `trader resume`.")
    try:
        with closing(Daemon(settings)) as daemon:
            if undone := daemon.halt():
                raise Problem(f"{undone[0].rstrip('.')}. The next tick tries again.")
    except Problem:
        typer.echo("Orders may still be resting. You can cancel them in Kalshi's app.")
        raise
    if unused:
        typer.echo("No tick has finished on that database. If yours trades on another, set DATABASE_URL.")
    else:
        typer.echo("No order is left resting.")
    if fault:
        raise fault


def resume() -> None:
    """Clear every halt, accepting what it found."""
    from trader.engine.daemon import Daemon
    from trader.risk.halts import WORDS
    from trader.settings import load_settings

    with closing(Daemon(load_settings())) as daemon:
        cleared = daemon.resume()
    for halt in cleared:
        typer.echo(f"Cleared halt {halt.id}: {WORDS[halt.reason]}.")
    if not cleared:
        typer.echo("Trading was not halted.")
