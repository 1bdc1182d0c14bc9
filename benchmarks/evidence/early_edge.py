"""The steps from a bare count of signals at the open to `strict`, and what Kalshi's early books would take.

    python -m benchmarks.evidence.early_edge sqlite:///research.db

It needs Retrosheet's seasons, the sportsbook lines, and Kalshi's markets and order books of July 2026.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from datetime import date
from decimal import Decimal
from itertools import pairwise
from statistics import median

import typer

from db.database import Database
from markets.money import CENT, Dollars
from strategy.accounting.position import Position
from strategy.evaluation.bootstrap import mean_interval, ratio_interval
from strategy.rule.config import load_rule
from strategy.rule.opportunity import make_opportunity
from strategy.rule.signal import Signal, find_signal
from trader.plugins.study import OPEN, Trial
from trader.research.past_markets import PastMarkets, load_past_markets
from trader.research.quotes import ASSUMED_SIZE, Quote
from trader.research.record import HOURS
from trader.research.replay import replay
from trader.research.sportsbook import Terms, load_lines

SEASONS = Trial(date(2014, 1, 1), date(2025, 12, 31))
HELD_OUT = 2021
BOOKS = Trial(date(2026, 7, 7), date(2026, 7, 27))
WILD_MOVE = Decimal("0.08")
"""An opener that was this far from its close may have been a misprint, or set for another starter."""


def say(title: str, positions: Sequence[Position], *, by_size: bool = False) -> None:
    """Points a contract. Each bet counts once, unless `by_size`."""
    for period, own in (("all", positions), ("held out", [p for p in positions if p.day.year >= HELD_OUT])):
        weights = [p.bought if by_size else 1 for p in own]
        realised = [100 * p.profit / p.bought * weight for p, weight in zip(own, weights, strict=True)]
        gains = [100 * (p.close - p.outlay / p.bought) for p in own if p.close is not None]
        typer.echo(
            f"{title}, {period}: {len(own):,} bets, realised {ratio_interval(realised, weights):+.1f}, "
            f"on the close {mean_interval(gains):+.1f}"
        )


def trade_openers(database: Database) -> tuple[PastMarkets, list[Quote], dict[str, list[Position]]]:
    """The positions are by portfolio. `shadow` takes every signal that has `strict`'s least edge."""
    past, quotes = load_lines(database, ["winner"], SEASONS, None, Terms(OPEN, CENT, ASSUMED_SIZE))
    rule = load_rule("portfolios.shadow.min_edge = 0.05")
    return past, quotes, replay(past, quotes, rule, ["shadow", "strict"], Decimal(100)).settled


def regular_season(past: PastMarkets, positions: Sequence[Position]) -> list[Position]:
    history = past.bets[positions[0].ticker].hindcasts.history
    postseason = {game.id for game in history.games if game.matchup.postseason}  # type: ignore[attr-defined]
    return [p for p in positions if p.game not in postseason]


def steps(database: Database) -> None:
    past, quotes, settled = trade_openers(database)
    every = settled["shadow"]
    say("Every signal of the regular season", regular_season(past, every))
    say("With the postseason", every)
    say("Less neutral ground", [p for p in every if not past.bets[p.ticker].game.neutral_ground])
    say("With Kelly sizes and caps", settled["strict"])
    say("Weighed by contracts", settled["strict"], by_size=True)
    opened = {quote.ticker: (quote.bid + quote.ask) / 2 for quote in quotes if quote.bid and quote.ask}
    moves = {ticker: abs(close - opened[ticker]) for ticker, close in past.closes.items()}
    say("Without wild moves", [p for p in settled["strict"] if moves.get(p.ticker, 0) < WILD_MOVE])


def capacity(database: Database) -> None:
    """Dollars at the best ask in each game's first book, and with 5 points of edge in its first signal."""
    past, rule = load_past_markets(database, ["winner"], BOOKS, None), load_rule()
    games: dict[tuple[int, int], dict[str, Dollars]] = defaultdict(dict)
    offered: dict[tuple[int, int], dict[str, Dollars]] = defaultdict(dict)
    for quote in past.quotes(database):
        if past.why_left_out(quote) or (quote.ticker, quote.at) not in past.flow.books:
            continue
        bet = past.bets[quote.ticker]
        hours = (bet.game.start - quote.at).total_seconds() / 3600
        band = next(band for band in pairwise(HOURS) if hours <= band[1])
        games[band].setdefault(bet.game.id, (quote.ask or 0) * (quote.ask_size or Dollars()))
        if forecast := bet.hindcasts.at(bet, quote.at):
            markets = [
                (*each, past.flow.book(quote)) for each in bet.markets if each[0].ticker == quote.ticker
            ]
            opportunity = make_opportunity(bet.family, bet.game, bet.name, forecast, markets, rule, quote.at)
            found = find_signal(opportunity, None, rule.portfolios["strict"], rule, quote.at)
            if isinstance(found, Signal):
                offered[band].setdefault(
                    bet.game.id, sum((ask * size for ask, size in found.levels), Dollars())
                )
    for band in sorted(games):
        sums = sorted(offered[band].values())
        spread = (
            f": least ${sums[0]:,.0f}, median ${median(sums):,.0f}, most ${sums[-1]:,.0f}" if sums else ""
        )
        usual = median(games[band].values())
        typer.echo(
            f"{band[0]}-{band[1]} hours: {len(games[band])} games, median ${usual:,.0f} at the ask; "
            f"{len(sums)} with a signal{spread}"
        )


def main(database_url: str) -> None:
    with closing(Database(database_url)) as database:
        steps(database)
        capacity(database)


if __name__ == "__main__":
    typer.run(main)
