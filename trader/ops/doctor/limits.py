"""The rule that real money follows, with its caps in dollars, and any halt."""

from collections.abc import Iterator

from db.ledger import load_portfolios
from markets.money import ZERO, Dollars
from strategy.accounting.entries import Deposit
from strategy.accounting.portfolio import Portfolio, apply
from strategy.rule.statement import state_live_caps, state_live_rule
from trader.engine.daemon import Daemon
from trader.engine.session import allotment
from trader.findings import Finding, Health
from trader.risk.halts import ACTIVE
from wire.clock import eastern_day


def standing(daemon: Daemon) -> Iterator[Finding]:
    settings = daemon.settings
    rule = daemon.rule
    today, later = bankrolls(daemon)
    money = "REAL MONEY" if settings.kalshi_env == "prod" else "Kalshi's demo exchange"
    words = f"Trading {rule.live_portfolio} on {money if settings.trader_live else 'paper only'}. "
    words += state_live_rule(rule.rules, today)
    if later != today:
        words += f" From tomorrow the bankroll changes. {state_live_caps(rule.rules, later)}"
    yield Finding("limits", Health.OK, words)
    for halt in ACTIVE.get(daemon.database) or ():
        yield Finding("halt", Health.WARNING, halt.explain())


def bankrolls(daemon: Daemon) -> tuple[Dollars, Dollars]:
    """Today's and tomorrow's, as the next tick will have them."""
    modes = daemon.modes
    name = daemon.rule.live_portfolio
    now = daemon.clock.now()
    mode = modes.real if daemon.settings.trader_live else modes.paper
    portfolios = load_portfolios(daemon.database)
    portfolio = portfolios.get(mode.key(name)) or Portfolio(mode=mode, name=name)
    change = allotment(daemon.settings, portfolios) - portfolio.allotted
    portfolio = apply(portfolio, Deposit(at=now, portfolio=name, amount=change))
    return portfolio.bankroll(eastern_day(now)), max(ZERO, portfolio.equity)
