"""Imported sportsbook lines, as if Kalshi had offered them: one contract a game, with one quote."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from db.database import Database
from markets.contract import Contract
from markets.money import CASH_STEP, ONE, ZERO, Count, Price, probability
from strategy.evaluation.prediction import Opinion, Prediction
from trader.plugins.study import CLOSE, OPEN, Trial, find_study
from trader.research.past_markets import Hindcasts, PastBet, PastMarkets, played_game
from trader.research.quotes import Quote
from wire.clock import EASTERN
from wire.errors import BadInput

START = time(19, 5)
"""Lines have no times and the archive has no starts, so every game is put at this time, US Eastern."""
AHEAD = {OPEN: timedelta(hours=21), CLOSE: timedelta(minutes=15)}
"""The open falls on the evening before, while that day's games are still being played."""


class Terms(NamedTuple):
    line: str
    """`OPEN` or `CLOSE`."""
    spread: Price
    depth: Count
    """Contracts on each side."""


def load_lines(
    database: Database, families: Iterable[str], trial: Trial, competition: str | None, terms: Terms
) -> tuple[PastMarkets, list[Quote]]:
    """The quotes are in order of time. Each family is forecast once."""
    past, quotes = PastMarkets(), []
    for family in dict.fromkeys(families):
        study = find_study(family)
        hindcasts = Hindcasts(study, study.history(database, trial.last, competition), trial)
        start = _start(trial.first)
        predictions = hindcasts.walk(*hindcasts.view(trial.first, start, start - AHEAD[terms.line]))
        rivals = study.rivals(database, predictions)
        lines, closes = rivals.get(terms.line, {}), rivals.get(CLOSE, {})
        listing = _Listing(past, family, hindcasts, terms)
        offered = [
            quote
            for each in predictions
            if each.key in lines and (quote := listing.add(each, lines[each.key], closes.get(each.key)))
        ]
        if not offered:
            raise BadInput(
                f"The archive has no sportsbook lines at the {terms.line} for {family} from {trial.first} to "
                f"{trial.last}. `trader data import sportsbook FILE` gives those of winner and total."
            )
        quotes += offered
    return past, sorted(quotes, key=attrgetter("at"))


class _Listing:
    def __init__(self, past: PastMarkets, family: str, hindcasts: Hindcasts, terms: Terms) -> None:
        self._past = past
        self._family = family
        self._hindcasts = hindcasts
        self._terms = terms
        self._neutral = hindcasts.study.neutral_games(hindcasts.history)

    def add(self, prediction: Prediction, line: Opinion, close: Opinion | None) -> Quote | None:
        study, terms = self._hindcasts.study, self._terms
        offer = study.offer(prediction, line, line)
        if offer is None:
            return None
        game = played_game(prediction, _start(prediction.day), self._neutral)
        ticker = f"{self._family}-{game.id}".upper()
        paid = ONE if offer.won else ZERO
        contract = Contract(ticker=ticker, event=game.id, series=self._family, settlement=paid)
        self._past.enter(PastBet(self._family, game, offer.link.bet, self._hindcasts), contract, offer.link)
        if close is not None and (closing := study.offer(prediction, line, close)):
            self._past.closes[ticker] = probability(closing.chance)
        bid, ask = _prices(probability(offer.chance), terms.spread)
        return Quote(game.start - AHEAD[terms.line], ticker, bid, ask, terms.depth, terms.depth)


@cache
def _start(day: date) -> datetime:
    return datetime.combine(day, START, EASTERN).astimezone(UTC)


@cache
def _prices(fair: Price, spread: Price) -> tuple[Price, Price]:
    """Not rounded to cents, which would hand the model an edge wherever the rounding went its way."""
    half = (spread / 2).quantize(CASH_STEP)
    return max(ZERO, fair - half), min(ONE, fair + half)
