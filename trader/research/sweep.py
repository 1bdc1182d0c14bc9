"""Many settings of the rule replayed on the same forecasts, chosen on earlier seasons and judged on later."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from decimal import Decimal
from math import expm1, log
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np

from markets.money import Dollars
from strategy.evaluation import selection
from strategy.evaluation.bootstrap import Interval
from strategy.evaluation.selection import Table
from strategy.rule.config import RuleConfig
from trader.reporting.rows import FEWEST_GAMES, Estimate
from trader.research import screen
from trader.research.past_markets import PastBet, PastMarkets
from trader.research.quotes import Quote
from trader.research.replay import FRESH, replay
from trader.research.settings_grid import Setting
from wire.errors import BadInput

LATER_SHARE = 0.4
RUIN = Decimal("0.01")
"""Equity counts as at least this share of the bankroll: flat stakes can lose all, which has no logarithm."""
_SETTINGS_A_PROCESS = 4
_MOST_PROCESSES = 8


class Outcome(NamedTuple):
    """Of one setting, on the earlier seasons or the later."""

    bets: int
    growth: Estimate | None
    """Of the bankroll in a season, as a geometric mean."""
    net_closing_value: Estimate | None
    drawdown: float
    """The deepest in any season."""
    brakes: int


class Row(NamedTuple):
    values: dict[str, str]
    earlier: Outcome
    later: Outcome


class Sweep(NamedTuple):
    split: date
    """The first day of the later seasons."""
    rows: list[Row]
    best: int
    """The row that grew most on the earlier seasons."""
    lead: float
    """How much faster a season it grew there than the average row."""
    selection: float | None
    """The share of that lead which is luck in the choosing."""
    later_lead: Estimate | None


class _Days(NamedTuple):
    """By day on the last axis."""

    growth: Table
    """The logarithm of equity's ratio."""
    bets: Table
    closes: Table
    closing_value: Table
    drawdown: Table
    brakes: Table


class Seasons:
    """Each season starts from the same bankroll, so that none owes its result to those before it."""

    def __init__(
        self, past: PastMarkets, quotes: Iterable[Quote], split: date | None, bankroll: Dollars
    ) -> None:
        self._past = past
        self._bankroll = bankroll
        usable = [(quote, past.bets[quote.ticker]) for quote in quotes if not past.why_left_out(quote)]
        self.days = sorted({bet.game.day for _, bet in usable})
        self.split = split or _usual_split(self.days)
        if not self.days or not self.days[0] < self.split <= self.days[-1]:
            raise BadInput("A sweep needs prices both before --split and from it on. Widen the dates.")
        most: dict[PastBet, Decimal] = defaultdict(lambda: screen.ALWAYS)
        for quote, bet in usable:
            for moment in (quote.at, quote.at + FRESH):
                most[bet] = max(most[bet], screen.most_edge(bet, quote, moment))
        self._quotes: dict[tuple[int, bool], list[tuple[Decimal, Quote]]] = defaultdict(list)
        for quote, bet in usable:
            self._quotes[bet.game.day.year, bet.game.day >= self.split].append((most[bet], quote))

    def play(self, rule: RuleConfig, portfolio: str) -> Table:
        """The fields of `_Days`, as rows."""
        column = {day: at for at, day in enumerate(self.days)}
        table = np.zeros((len(_Days._fields), len(self.days)))
        days, least = _Days(*table), screen.least_edge(rule, [portfolio])
        for season in self._quotes.values():
            quotes = [quote for most, quote in season if most >= least]
            done = replay(self._past, quotes, rule, [portfolio], self._bankroll)
            equity = peak = self._bankroll
            floor = RUIN * self._bankroll
            for position in done.settled[portfolio]:
                at, before = column[position.day], equity
                equity += position.profit
                peak = max(peak, equity)
                days.growth[at] += log(max(equity, floor) / max(before, floor))
                days.bets[at] += 1
                days.drawdown[at] = max(days.drawdown[at], float(1 - equity / peak))
                if position.close is not None:
                    days.closes[at] += 1
                    days.closing_value[at] += float(position.close - position.outlay / position.bought)
            days.brakes[column[self._past.bets[season[0][1].ticker].game.day]] = len(done.brakes[portfolio])
        return table


def sweep(seasons: Seasons, settings: Sequence[Setting], portfolio: str | None) -> Sweep:
    """With no `portfolio`, each setting trades its own live one."""
    plays = [(setting.rule, portfolio or setting.rule.live_portfolio) for setting in settings]
    tables = np.stack(_play_all(seasons, plays), axis=1)
    cut = seasons.days.index(next(day for day in seasons.days if day >= seasons.split))
    earlier, later = _Days(*tables[..., :cut]), _Days(*tables[..., cut:])
    before, after = (len({day.year for day in days}) for days in (seasons.days[:cut], seasons.days[cut:]))
    outcomes = zip(settings, _outcomes(earlier, before), _outcomes(later, after), strict=True)
    best, lead = selection.best_row(earlier.growth), selection.lead(earlier.growth)
    return Sweep(
        split=seasons.split,
        rows=[Row(setting.values, first, second) for setting, first, second in outcomes],
        best=best,
        lead=expm1(lead.seen / before),
        selection=lead.selection,
        later_lead=_growths(selection.leads(later.growth), after)[best],
    )


def _usual_split(days: Sequence[date]) -> date:
    """Before the last two fifths of the seasons, or of the days if there is one season."""
    years = sorted({day.year for day in days})
    if len(years) > 1:
        return date(years[-round(LATER_SHARE * len(years))], 1, 1)
    return days[-round(LATER_SHARE * len(days))] if days else date.min


def _outcomes(days: _Days, seasons: int) -> list[Outcome]:
    values = map(_estimate, selection.ratio_intervals(days.closing_value, days.closes))
    columns = (
        days.bets.sum(1),
        _growths(days.growth, seasons),
        values,
        days.drawdown.max(1),
        days.brakes.sum(1),
    )
    return [
        Outcome(int(bets), growth, value, float(drawdown), int(brakes))
        for bets, growth, value, drawdown, brakes in zip(*columns, strict=True)
    ]


def _growths(logs: Table, seasons: int) -> list[Estimate | None]:
    means = selection.ratio_intervals(logs, np.full(logs.shape, seasons / logs.shape[1]))
    return [
        _estimate(
            Interval(expm1(mean.estimate), expm1(mean.low), expm1(mean.high), int(days)) if mean else None
        )
        for mean, days in zip(means, np.count_nonzero(logs, axis=1), strict=True)
    ]


def _estimate(found: Interval | None) -> Estimate | None:
    if found is None:
        return None
    bounds = (found.low, found.high) if found.games >= FEWEST_GAMES else ()
    return Estimate(found.estimate, found.games, *bounds)


def _play_all(seasons: Seasons, plays: Sequence[tuple[RuleConfig, str]]) -> list[Table]:
    """Forked processes share the forecasts without copying them. Only Linux forks safely."""
    processes = min(os.cpu_count() or 1, _MOST_PROCESSES, len(plays) // _SETTINGS_A_PROCESS)
    if processes < 2 or sys.platform != "linux":
        return [seasons.play(*play) for play in plays]
    with ProcessPoolExecutor(processes, get_context("fork"), _inherited.append, (seasons,)) as pool:
        return list(pool.map(_play_inherited, plays))


_inherited: list[Seasons] = []
"""Filled only in a forked process."""


def _play_inherited(play: tuple[RuleConfig, str]) -> Table:
    return _inherited[0].play(*play)
