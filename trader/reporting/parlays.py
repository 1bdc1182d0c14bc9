"""What a flat stake on each same-day pair of settled `strict` bets would have returned. None is placed."""

from collections import defaultdict
from datetime import date
from decimal import Decimal
from itertools import combinations

import numpy as np
from msgspec import Struct

from markets.money import CASH_STEP, ONE, ZERO, Dollars
from strategy.accounting.entries import Mode
from trader.reporting.history import SettledHistory
from trader.reporting.rows import Estimate, Rows, ratio

STAKE = ONE
PORTFOLIO = "strict"
_DAYS_SHOWN = 30


class ParlayDay(Struct, frozen=True):
    day: date
    legs: int
    pairs: int
    won: int
    profit: Dollars
    singles_profit: Dollars
    """Had each pair's stake been split between its two legs."""


class Parlays(Struct, frozen=True):
    name: str
    mode: Mode
    pairs: int
    won: int
    staked: Dollars
    profit: Dollars
    returned: Estimate | None
    singles_returned: Estimate | None
    """Both resample whole days, since a day's pairs share their legs. `games` counts the days."""
    latest: list[ParlayDay]


def parlays(history: SettledHistory) -> list[Parlays]:
    """One for each mode in which `strict` has traded."""
    strict = [each for key, each in history.portfolios.items() if PORTFOLIO in history.rules(key)]
    return [_report(history, portfolio.mode) for portfolio in strict]


def _report(history: SettledHistory, mode: Mode) -> Parlays:
    results = history.results(mode.key(PORTFOLIO))

    def compute() -> Parlays:
        days = _days(results[(results["rule"] == hash(PORTFOLIO)) & ~results["open"]])
        pairs = sum(day.pairs for day in days)
        stakes, each = np.array([day.pairs * STAKE for day in days], float), np.arange(len(days))
        return Parlays(
            name=PORTFOLIO,
            mode=mode,
            pairs=pairs,
            won=sum(day.won for day in days),
            staked=pairs * STAKE,
            profit=sum((day.profit for day in days), ZERO),
            returned=ratio(np.array([day.profit for day in days], float), stakes, each),
            singles_returned=ratio(np.array([day.singles_profit for day in days], float), stakes, each),
            latest=days[::-1][:_DAYS_SHOWN],
        )

    return history.memo(("parlays", mode), results, compute)


def _days(results: Rows) -> list[ParlayDay]:
    legs = defaultdict(list)
    for day, game, stake, profit in results[["day", "game", "stake", "profit"]].tolist():
        legs[day].append((game, ONE + Decimal(profit) / stake))
    days = []
    for day, own in sorted(legs.items()):
        # Two bets on one game are not independent, so nobody would pay the product of their prices.
        pairs = [(one, two) for (game, one), (other, two) in combinations(own, 2) if game != other]
        if pairs:
            together = STAKE * sum(one * two - ONE for one, two in pairs)
            apart = STAKE * sum((one + two) / 2 - ONE for one, two in pairs)
            won = sum(one * two > ONE for one, two in pairs)
            profits = together.quantize(CASH_STEP), apart.quantize(CASH_STEP)
            days.append(ParlayDay(date.fromordinal(day), len(own), len(pairs), won, *profits))
    return days
