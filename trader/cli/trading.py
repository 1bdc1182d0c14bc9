"""`trader tick`, `run`, `slate`, `status`, `halt` and `resume`."""

from contextlib import closing
from typing import Annotated

import typer

from trader.cli.options import AsJson, opened_or_empty
from trader.cli.output import print_json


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
    from trader.cli.views import print_slate
    from trader.engine.daemon import Daemon
    from trader.reporting.slate_rows import slate_rows
    from trader.settings import load_settings

    with closing(Daemon(load_settings())) as daemon:
        previewed, failures = daemon.slate()
    rows = slate_rows(previewed, daemon.modes.paper.key(daemon.rule.live_portfolio))
    if rows or not failures:
        print_json(rows) if as_json else print_slate(rows)
    for _, problem in failures:
        raise problem


def status(
    as_json: AsJson = False,
    portfolio: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Show this one in full, such as loose or paper/strict."),
    ] = None,
) -> None:
    """Show each portfolio's cash and profit, and one's positions and orders."""
    from trader.cli.status_view import print_status
    from trader.reporting.status import choose_portfolio, read_status, rule_change
    from trader.reporting.trading_state import TradingState
    from trader.risk.halts import ACTIVE
    from trader.settings import load_settings
    from wire.clock import SystemClock

    settings = load_settings()
    now = SystemClock().now()
    with opened_or_empty() as database, database.reading():
        standing = read_status(database, settings.trader_halt)
        state = TradingState.read(database, settings.trader_halt)
        halts = ACTIVE.get(database) or []
        changed = rule_change(database)
    shown = choose_portfolio(standing, portfolio, state)
    if portfolio and shown:
        standing.portfolios = [shown]
        standing.why = state.why(shown.key)
    if as_json:
        print_json(standing)
        return
    notices = filter(None, [*state.notices(state.ticks(settings, now)), state.off_notice(), changed])
    print_status(standing, shown, [*map(str, notices), *(halt.explain() for halt in halts)], now)


def halt() -> None:
    """Stop new orders and cancel resting ones. Positions are held, and settle while ticks run."""
    from db.database import Database
    from trader.cli.stopping import cancel_at_once, settings_for_stopping
    from trader.engine.daemon import Daemon
    from trader.risk.halts import REQUESTED

    settings, fault = settings_for_stopping()
    # First of all, so that a bad key cannot get in the way of the kill switch.
    with closing(Database(settings.database)) as database:
        REQUESTED.put(database, True)
    typer.echo(f"Halted {database.name}: no new order will be placed until `trader resume`.")
    cancel_at_once(settings, Daemon.halt, "No order is left resting.")
    if fault:
        raise fault


def resume() -> None:
    """Clear every halt, accepting what it found."""
    from trader.engine.daemon import Daemon
    from trader.risk.halts import ACTIVE, WORDS
    from trader.settings import load_settings

    with closing(Daemon(load_settings())) as daemon:
        cleared = daemon.resume()
        raised = ACTIVE.get(daemon.database) or []
    for halt in cleared:
        typer.echo(f"Cleared halt {halt.id}: {WORDS[halt.reason]}.")
    for halt in raised:
        typer.echo(f"Trading is halted again. {halt.explain()}")
    if not cleared:
        typer.echo("Trading was not halted.")
