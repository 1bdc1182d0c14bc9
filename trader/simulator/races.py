"""The rest of a short season, and markets on its races, so that there are season odds to show."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import cycle, islice
from math import exp
from random import Random

from markets.book import Book
from markets.contract import Contract, Link
from markets.kalshi.baseball_futures import PLAYOFFS, SERIES, link_future
from markets.money import CENT, ONE
from sports.baseball.clubs import CLUBS
from trader.baseball.futures import coming_season
from trader.simulator.exchange_state import ExchangeState
from trader.simulator.mlb import League
from trader.simulator.season import FIRST_PITCH
from wire.clock import EASTERN, eastern_day

_ROUNDS = 60
"""Each club's games. Season odds need at least 50."""
_DEPTH = Decimal(200)
_SPREAD = 0.4
"""Of the logarithm of a club's chances."""


def add_races(league: League, exchange: ExchangeState, seed: int, after: date) -> dict[str, float]:
    """Schedule games that are never played, `after` the generated ones. Returns each market's true chance.

    Nothing is added if the regular season has no day left.
    """
    random = Random(f"{seed}/races")
    year = coming_season(eastern_day(exchange.clock.now()))
    first = max(after + timedelta(days=7), date(year, 4, 1))
    days = [first + timedelta(days=day) for day in range((date(year, 10, 31) - first).days)]
    if not days:
        return {}
    order = [club.abbreviation for club in CLUBS]
    for day in islice(cycle(days), _ROUNDS):
        random.shuffle(order)
        for away, home in zip(order[::2], order[1::2], strict=True):
            league.add(away, home, datetime.combine(day, FIRST_PITCH, EASTERN))

    weights = {club.abbreviation: exp(random.gauss(0, _SPREAD)) for club in CLUBS}
    truth = {}
    for series in SERIES:
        race = _race(series, year)
        for contract in race:
            chance = weights[contract.label] / sum(weights[rival.label] for rival in race)
            bid = max(1, int(100 * chance)) * CENT
            exchange.list_contract(contract, Book.of([(bid, _DEPTH)], [(ONE - bid - CENT, _DEPTH)]))
            truth[contract.ticker] = chance
    return truth


def _race(series: str, year: int) -> list[Contract]:
    """A contract for each club in it, if it is a race with one winner."""
    event = f"{series}-{year % 100}"
    names = [club.abbreviation for club in CLUBS]
    contracts = [Contract(ticker=f"{event}-{name}", event=event, series=series, label=name) for name in names]
    links = [(contract, link_future(contract, year)) for contract in contracts]
    return [contract for contract, link in links if isinstance(link, Link) and link.bet != PLAYOFFS]
