"""Which quotes a replay need not put to the rule, because no order could come of them.

This is a bound, and decides nothing. Whatever the fee, the weights or the book, a taker's edge is less than
the model's chance minus the ask. So an ask within `min_edge` of that chance cannot be a signal.
"""

from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal

from msgspec import Struct

from markets.fees import unit_cost
from markets.money import ONE, ZERO, Probability, probability
from strategy.rule.config import RuleConfig
from trader.research.past_markets import PastBet
from trader.research.quotes import Quote

ALWAYS = -ONE
"""A least edge that every quote reaches."""


class Band(Struct, frozen=True, gc=False):
    """Until then, a quote with its ask above `low` and its bid below `high` is no signal on either side."""

    until: datetime
    low: Probability
    high: Probability

    def holds(self, quote: Quote) -> bool:
        return quote.at < self.until and (quote.ask or ONE) > self.low and (quote.bid or ZERO) < self.high


def posts(rule: RuleConfig, portfolio: str) -> bool:
    return rule.portfolios[portfolio].entry == "post"


def least_edge(rule: RuleConfig, portfolios: Iterable[str]) -> Decimal:
    """The least that any of them asks for. One that posts bids pays less than the ask, so has no bound."""
    edges = (ALWAYS if posts(rule, name) else rule.min_edge_of(rule.portfolios[name]) for name in portfolios)
    return min(edges)


def bands(bet: PastBet, now: datetime, until: datetime, least: Decimal) -> dict[str, Band]:
    return {ticker: Band(until, yes - least, yes + least) for ticker, yes in _chances(bet, now).items()}


def most_edge(bet: PastBet, quote: Quote, now: datetime) -> Decimal:
    """That any setting of the rule could find in it, on either side. No fee is below the standard one."""
    yes = _chances(bet, now).get(quote.ticker)
    if yes is None:
        return ALWAYS
    return max(yes - unit_cost(quote.ask or ONE, ONE), ONE - yes - unit_cost(ONE - (quote.bid or ZERO), ONE))


def _chances(bet: PastBet, now: datetime) -> dict[str, Probability]:
    """Of YES, by ticker, for the contracts that the model prices."""
    forecast = bet.hindcasts.at(bet, now)
    said = forecast.chances if forecast else {}
    return {
        contract.ticker: probability(said[link.yes])
        for contract, link in bet.markets
        if 0 <= said.get(link.yes, -1) <= 1
    }
